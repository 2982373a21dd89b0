package io.sluice.batch;

import static io.sluice.batch.Batches.CSV;
import static io.sluice.batch.Payouts.DRY;
import static io.sluice.batch.Payouts.calls;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows of a CSV file that could pass for payments. A tilde ends a line. */
class TotalsTest {
    private static final Batches POOL =
            Payouts.pool(Server.shared(StoreKind.SQLITE).api());
    private static final String HEADER = "Account,Name,Amount~";
    private static final String TWO = "001,Ann,10.00~002,Bob,20.00~";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Gesamtbetrag,2 Posten",
                "Totaal,2",
                "Control total,2",
                "Batch total,May",
                "TRAILER,2",
                "TRAILER,002",
                "-,-",
                "Razem,2",
                "Итого,2",
                "合计,2",
                "Yhteensä,2",
                "2,Records"
            })
    void aSumUnlikeTheRowsAboveIsATotal(String start) {
        String file = HEADER + TWO + start + ",30.00~";

        upload(file, "").expectProblem(400, "invalid-request", "Line 4 ", "totalsRow=true");
        assertThat(calls(upload(file, "&totalsRow=true"))).containsExactly("001|Ann|10", "002|Bob|20");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '!', textBlock = """
            Total,2 payments,30.00~001,Ann,10.00~002,Bob,20.00~                       ! 2
            All,,30.00~001,Ann,10.00~002,Bob,20.00~                                   ! 2
            Team A,x,30.00~001,Ann,10.00~002,Bob,20.00~Team B,x,5~003,Cy,5~           ! 2
            001,Ann,10.00~001 Total,,10.00~002,Bob,5~002 Total,,5~Grand Total,,15.00~ ! 3
            001,Ann,10.00~001 Ergebnis,,10.00~002,Bob,5~                              ! 3
            001,Ann,10.00~002,Bob,20.00~Total,,25.00~                                 ! 4
            """)
    void otherTotalsAreToBeRemoved(String rows, int line) {
        Answer refusal = upload(HEADER + rows, "").expectProblem(400, "invalid-request", "Line " + line, "subtotals");

        assertThat(refusal.body()).doesNotContain("totalsRow");
        upload(HEADER + rows, "&totalsRow=true").expectProblem(400, "invalid-request", "Line " + line, "subtotals");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                HEADER + TWO + "003,Cy,30.00~",
                HEADER + TWO + "003,3M,30.00~",
                HEADER + TWO + "003,Total Care,30.00~",
                HEADER + TWO + "CASH,Cy,31.00~",
                HEADER + "003,Cy,30.00~" + TWO,
                HEADER + "ann1,Ann,10~bob,Bob,10~cy,Cy,10~",
                HEADER + "003,,30.00~" + TWO,
                HEADER + TWO + "003,Cy,5~\u001A",
                "Account,Name,Amount,Memo~001,A,10,Inv 1~002,B,20,Inv 2~003,C,30,Bonus~",
                "Account,Name,Amount,Fee~001,A,1,250.00~002,B,5.00,0.50~003,C,7.00,~",
                "Account,Name,Amount,Fee~001,A,100,250.00~002,B,50,~003,C,70,~",
                "Account,Name,Amount,Fee~001,A,100,250.00~002,B,50,100.00~003,C,70,125.50~",
                "Account,Name,Amount,Memo~001,A,100,123~002,B,5.5,rent~003,C,70,42~"
            })
    void ordinaryRowsArePaid(String file) {
        assertThat(calls(upload(file, ""))).hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1,250.00~002,B,5.00,x",
                "1,250.00~002,B,5,x",
                "1,250.00~002,B,5.00,",
                "1,250~002,B,5.00,x",
                "12,50~002,B,\"5,00\",x"
            })
    void anAmountCutAtItsCommaIsRefused(String rest) {
        upload("Account,Name,Amount,Memo~001,A," + rest + "~", "&asIs=true")
                .expectProblem(400, "invalid-request", "Line 2 ", "cut at its comma");
    }

    @Test
    void aFooterIsToBeRemoved() {
        upload(HEADER + TWO + "(2 rows affected)~", "").expectProblem(400, "invalid-request", "Line 4 ", "remove it");
    }

    private static Answer upload(String file, String query) {
        return POOL.upload(CSV, DRY + query, file.replace('~', '\n'));
    }
}
