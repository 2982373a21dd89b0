package io.sluice.batch;

import static io.sluice.batch.Payouts.DRY;
import static io.sluice.batch.Payouts.calls;
import static io.sluice.testing.Workbook.TYPE;
import static io.sluice.testing.Workbook.number;
import static io.sluice.testing.Workbook.row;
import static io.sluice.testing.Workbook.text;
import static io.sluice.testing.Workbook.textRow;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.Workbook;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Workbooks whose formats, formulas or merges say more than their stored values. */
class ShownCellsTest {
    private static final Batches POOL =
            Payouts.pool(Server.shared(StoreKind.SQLITE).api());
    private static final String HEADER = textRow("Account", "Name", "Amount");
    private static final String ANN = textRow("001", "Ann", "10");

    @ParameterizedTest
    @CsvSource(delimiter = '!', quoteCharacter = '`', textBlock = """
            "DE"00000                   ! 00123 ! true
            "EMP"00000                  ! 00123 ! true
            "ID"0                       ! 123   ! true
            \\M0                        ! 123   ! true
            "P-"0000                    ! 0123  ! true
            "P;"General                 ! 123   ! true
            00-00                       ! 0123  ! true
            000\\ 000                   ! 000123 ! true
            [>999]00000;00\\-00         ! 0123  ! true
            [>999]00\\-00;00000         ! 00123 ! false
            [Red]00000_)                ! 00123 ! false
            #,##0.00\\ "kr"             ! 123   ! false
            "$"0                        ! 123   ! false
            @                           ! 123   ! false
            """)
    void anIdThatItsFormatAddsToIsSentOnlyAsIs(String format, String sent, boolean refused) {
        Workbook book = book(row(number("123", 1), text("Ann"), number("4", 0))).formats(format);

        if (refused) {
            upload(book, "").expectProblem(400, "invalid-request", "Line 2 ", "\"Account\"", "as text", "asIs=true");
        }
        assertThat(calls(upload(book, refused ? "&asIs=true" : ""))).containsExactly(sent + "|Ann|4");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '!', quoteCharacter = '`', textBlock = """
            1250         ! 0"."00           ! another number
            1250         ! 0\\,000          ! another number
            50           ! "0."00           ! another number
            12           ! 0"000"           ! another number
            12000        ! #,##0,"k"        ! another number
            12500        ! 0.0,             ! another number
            0.125        ! 0.0%             ! another number
            -5           ! 0.00;0.00        ! another number
            5            ! \\-0.00          ! another number
            21.1000004   ! 0.00             ! rounded
            21.1000333333333 ! 0.00         ! rounded
            1250.5       ! [>=1000]0;0.00   ! rounded
            """)
    void anAmountShownAsAnotherIsRefused(String stored, String format, String cause) {
        upload(amount(stored, format), "&asIs=true").expectProblem(400, "invalid-request", "Line 2 ", cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '!', quoteCharacter = '`', textBlock = """
            12                   ! "CHF "0                       ! 12
            12                   ! "Fr."0".-"                    ! 12
            12                   ! 0".00"                        ! 12
            1250.5               ! #\\ ##0.00\\ "zł"             ! 1250.5
            1234567              ! [>=100000]##\\,##\\,##0;#,##0 ! 1234567
            -5                   ! 0.00;[Red]0.00                ! -5
            -5                   ! #,##0.00;\\-#,##0.00;"-"      ! -5
            -5                   ! 0.00                          ! -5
            21.100000000000364   ! 0.00                          ! 21.1
            0.19999999995343387  ! #,##0.00                      ! 0.2
            9.9999999999994316E-2 ! General                      ! 0.1
            """)
    void anAmountShownAsItselfIsSent(String stored, String format, String sent) {
        assertThat(calls(upload(amount(stored, format), ""))).containsExactly("001|Ann|" + sent);
    }

    @ParameterizedTest
    @ValueSource(strings = {"SUM(C2:C3)", "ROUND(SUM($C$2:$C$3),2)", "SUBTOTAL(109,Table1[Amount])", "C2+C3"})
    void aFormulaThatAddsUpItsColumnMakesATotal(String formula) {
        upload(withFormula(formula, 30), "").expectProblem(400, "invalid-request", "Line 4 ", "totalsRow=true");
        upload(withFormula(formula, 7), "").expectProblem(400, "invalid-request", "Line 4 ", "formula", "remove it");
        assertThat(calls(upload(withFormula(formula, 30), "&totalsRow=true"))).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"SUM(D4:F4)", "SUM(May!C2:C3)", "SUM(Table1[[#This Row],[A]:[B]])", "C3+10", "C3"})
    void anotherFormulaIsAnAmount(String formula) {
        assertThat(calls(upload(withFormula(formula, 30), ""))).hasSize(3);
    }

    @Test
    void aCellThatIsEmptyByAMergeIsRefused() {
        merged(textRow("002", "", "5"), "B2:B3").expectProblem(400, "invalid-request", "Line 3 ", "B2:B3", "Name");
        merged(textRow("002", "Bob"), "C2:C3").expectProblem(400, "invalid-request", "Line 3 ", "C2:C3", "Amount");
        merged(textRow("002", "Bob"), "D2:D3").expectProblem(400, "invalid-request", "an empty cell");
        assertThat(calls(merged(textRow("002", "", "5"), "B3:B4"))).hasSize(2);
    }

    @Test
    void aSideNoteIsToBeDeleted() {
        upload(book(textRow("001", "Ann", "10", "", "check this")), "")
                .expectProblem(400, "invalid-request", "Line 2 ", "\"check this\" is a note");
    }

    @ParameterizedTest
    @ValueSource(strings = {"<v/>", "<v>0</v>"})
    void aFormulaWithNoValueIsToBeCalculated(String value) {
        Workbook book = book(row(text("1"), text("Ann"), "<c><f>B9</f>" + value + "</c>"))
                .settings("<calcPr fullCalcOnLoad=\"1\"/>");

        Answer refusal = upload(book, "").expectProblem(400, "invalid-request", "Line 2 ", "never calculated", "save");

        assertThat(refusal.body()).doesNotContain("asIs");
    }

    private static Workbook amount(String stored, String format) {
        return book(row(text("001"), text("Ann"), number(stored, 1))).formats(format);
    }

    private static Workbook withFormula(String formula, int value) {
        String cell = "<c><f>%s</f><v>%d</v></c>".formatted(formula, value);
        return book(ANN + textRow("002", "Bob", "20") + row(text("003"), text("Cy"), cell));
    }

    private static Answer merged(String second, String range) {
        Map<String, Stream<String>> parts = book(ANN + second).parts();
        String end = "</sheetData><mergeCells><mergeCell ref=\"" + range + "\"/></mergeCells>";
        parts.computeIfPresent("xl/sheet0.xml", (_, xml) -> xml.map(piece -> piece.replace("</sheetData>", end)));
        return POOL.upload(TYPE, DRY, Workbook.zip(parts));
    }

    private static Workbook book(String rows) {
        return new Workbook().sheet("May", HEADER, rows);
    }

    private static Answer upload(Workbook book, String query) {
        return POOL.upload(TYPE, DRY + query, book.bytes());
    }
}
