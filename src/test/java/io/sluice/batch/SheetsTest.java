package io.sluice.batch;

import static io.sluice.batch.Batches.CSV;
import static io.sluice.batch.Batches.ECHO;
import static io.sluice.batch.Batches.NDJSON;
import static io.sluice.batch.Payouts.DRY;
import static io.sluice.batch.Payouts.calls;
import static io.sluice.batch.Payouts.skippedLines;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** CSV files sent to a pool whose templates name their columns. In the tables, a tilde ends a line. */
class SheetsTest {
    private static final Api API = Server.shared(StoreKind.SQLITE).api();
    private static final Batches POOL = Payouts.pool(API);
    private static final Batches REFUSED = Payouts.pool(API);
    private static final String HEADER = "Account,Name,Amount\n";

    @ParameterizedTest
    @CsvSource(delimiter = '!', quoteCharacter = '`', textBlock = """
            Weekly run;June;Final~;;~Account;Name;Amount~007;Eva;4,50~008;Max;9,00~                 ! 1
            "Current account";"ZZ99 1"~ ~"Balance:";"9.876,54 €"~"Account";"Name";"Amount"~007;Eva;4.5~008;Max;9~ ! 1 3
            Paid on Friday, 3 June~Account;Name;Amount~007;Eva;4.5~008;Max;9~                       ! 1
            Account, Name, Amount~007, "Eva", 4.50~008, Max, 9~                                     !
            ACCOUNT , name,amount~007,Eva,4.50~008,Max,9~                                           !
            amount,Account,Name,Amount~1,007,Eva,4.50~2,008,Max,9~                                  !
            Account,Name,Amount,,~007,Eva,4.50~008,Max,9~                                           !
            Account,Name,Amount~007,Eva,4.50,~008,Max,9,,~                                          !
            ,Account,Name,Amount~0,007,Eva,4.50~1,008,Max,9~                                        !
            Amount|Name|Account~4.5|Eva|007~9|Max|="008"~                                           !
            Account;Name;Amount;Rate, net~007;Eva;4,5;1,5~008;Max;9;2,5~                            !
            """)
    void theTemplatesFindTheHeader(String file, String skipped) {
        Answer dryRun = POOL.upload(CSV, DRY, file.replace('~', '\n'));

        assertThat(calls(dryRun)).containsExactly("007|Eva|4.5", "008|Max|9");
        assertThat(skippedLines(dryRun))
                .map(String::valueOf)
                .isEqualTo(skipped == null ? List.of() : List.of(skipped.split(" ", -1)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '!', quoteCharacter = '`', textBlock = """
            ; ! 12,50~1.250~1 250,00~ 7 ~-0,5   !           ! 12.5 1250 1250 7 -0.5
            ; ! 1.250~1,250.00~1'250.75~+3~.5   !           ! 1.25 1250 1250.75 3 0.5
            ; ! 1,250~980~2.5                   !           ! 1250 980 2.5
            ; ! 1,250~0,250                     !           ! 1.25 0.25
            ; ! 1.250~12.000.000                !           ! 1250 12000000
            ; ! 1.250~980                       ! decimal=, ! 1250 980
            ; ! 1.250~1,250                     ! decimal=. ! 1.25 1250
            , ! 1.250~1.5E+06~0012.50           !           ! 1.25 1500000 12.5
            , ! 1.250~12,50                     ! decimal=, ! 1250 12.5
            , ! 12,34,567.50~−3                 !           ! 1234567.5 -3
            """)
    void numbersAreReadByTheirColumnsMark(String delimiter, String amounts, String option, String expected) {
        Answer dryRun = POOL.upload(CSV, DRY + (option == null ? "" : "&" + option), withAmounts(delimiter, amounts));

        assertThat(calls(dryRun))
                .map(call -> call.substring(call.lastIndexOf('|') + 1))
                .containsExactly(expected.split(" ", -1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '!', quoteCharacter = '`', textBlock = """
            ; ! 980~1.250~12.000  !           ! 3 ! ?decimal=
            , ! 1,250~980         !           ! 2 ! ?decimal=
            , ! 1.250~2,500       !           ! 3 ! ?decimal=
            ; ! 12,50~3~4.75      !           ! 4 ! mixes
            , ! 1.250~12,50       !           ! 2 ! mixes
            ; ! 12.50             ! decimal=, ! 2 ! does not fit
            ; ! 1~1,25,0          !           ! 3 ! not a number
            ; ! 1 25              !           ! 2 ! not a number
            ; ! 00123             !           ! 2 ! not a number
            ; ! $5                !           ! 2 ! not a number
            ; ! 1e999999999       !           ! 2 ! not a number
            ; ! 4,56789E+13       !           ! 2 ! shortened
            """)
    void aNumberInDoubtIsRefused(String delimiter, String amounts, String option, int line, String cause) {
        refused(withAmounts(delimiter, amounts), option == null ? "" : "&" + option, line, cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '!', quoteCharacter = '`', textBlock = """
            Account,Name,Amount~1,"Eva,1~2,Max,2~3,Disc 5",3~4,Ida,4~ ! 2 ! stray quotes   ! multilineCells=true ! 2
            Account,Name,Amount~4.56789E+15,Eva,1~                    ! 2 ! shortened      ! asIs=true           ! 1
            Account,Name,Amount~1,Eva,1~#NV,Max,2~                    ! 3 ! #NV            ! asIs=true           ! 2
            Account,Name,Amount~1,Eva,4~2,Max,5~Team A,,9~3,Ida,1~    ! 4 ! sum of the rows ! asIs=true          ! 4
            Account,Name,Amount~1,Eva,4~Subtotal,,4~3,Ida,1~          ! 3 ! Subtotal       ! asIs=true           ! 3
            Account;Name;Amount~1;Eva;1.250~2;Max;750~x;;2.000~       ! 4 ! sum of the rows ! totalsRow=true&decimal=, ! 2
            Account,Name,Amount~1,Eva,4~Total,,4~                     ! 3 ! Total          ! totalsRow=true      ! 1
            Account,Name,Amount~1,Eva,4~2,Max,-4~Total,2,0~           ! 4 ! Total          ! totalsRow=true      ! 2
            Amount,Name,Account~4,Eva,1~4,Total,~                     ! 3 ! sum of the rows ! totalsRow=true     ! 1
            9,Ida,3~Account,Name,Amount~1,Eva,4~                      ! 1 ! could be an item ! headerLine=2      ! 1
            Run,,Week 23~Account,Name,Amount~1,Eva,4~                 ! 1 ! could be an item ! headerLine=2      ! 1
            """)
    void aRefusalNamesAWayOutThatWorks(String lines, int line, String cause, String wayOut, int items) {
        String file = lines.replace('~', '\n');

        refused(file, "", line, cause, wayOut.split("[&=]", -1)[0]);

        assertThat(POOL.upload(CSV, DRY + "&" + wayOut, file).expect(200).number("/total"))
                .isEqualTo(items);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '!', quoteCharacter = '`', textBlock = """
            Title~Account,Payee,Amount~1,Eva,4~                    !                ! 2 ! no column "Name"
            Account,Name,amount,AMOUNT~1,Eva,4,5~                  !                ! 1 ! 2 columns that could be
            Account,Name,Amount~1,Eva,12,50~                       ! asIs=true      ! 2 ! 4 cells
            Account,Name,Amount,Note~1,Eva,12,50,~                 ! asIs=true      ! 2 ! moved
            Account,Name,Amount,Fee~1,12.50,1~                     !                ! 2 ! 3 cells
            Account,Name,Amount~1,Eva,4~ACCOUNT,NAME,AMOUNT~       !                ! 3 ! repeats the header
            Account,Name,Amount~1,"Eva,1~2,Max",2~                 ! asIs=true      ! 2 ! stray quotes
            Account;Name;Amount~1;Eva;1.250~                       ! asIs=true      ! 2 ! ?decimal=
            Account,Name,Amount~1,Eva,4~2,Max,5~Total,,10~         ! totalsRow=true ! 4 ! is not the sum
            Account,Name,Amount~1,Eva,4~2,Max,5~3,Ida,9~           ! totalsRow=true ! 4 ! could be an item
            Account,Name,Amount~1,Eva,4~2,,4~                      ! totalsRow=true ! 3 ! could be an item
            Account,Name,Amount~1,Eva,4~Printed on Friday,,~       !                ! 3 ! a note
            ~Account,Name,Amount~1,Eva,4~                          ! headerLine=1   ! 1 ! no row begins
            Title~Account,Name,Amount~1,Eva,4~                     ! headerLine=1   ! 1 ! no column
            {"Account": 1}~                                        !                ! 1 ! x-ndjson
            """)
    void noOptionSendsTheseRows(String file, String option, int line, String cause) {
        refused(file.replace('~', '\n'), option == null ? "" : "&" + option, line, cause);
    }

    @Test
    void aRowThatIsASumByChanceIsAnItem() {
        assertThat(calls(POOL.upload(CSV, DRY, HEADER + "1,Eva,4\n2,Max,5\n3,Ida,9\n")))
                .hasSize(3);
        assertThat(calls(POOL.upload(CSV, DRY, HEADER + "1,Eva,4\n2,Max,5\n3,,7\n")))
                .hasSize(3);
        Batches plain = Batches.inNewPool(API, ECHO);
        assertThat(plain.upload(CSV, DRY, "id,note\n1,a\n2,b\n3,\n").expect(200).number("/total"))
                .isEqualTo(3);
    }

    @Test
    void theLockKeyNamesAColumnToo() {
        Batches plain = Batches.inNewPool(API, ECHO).paused();
        String lockKey = "&lockKey=" + plain.pool() + "/%7BUser%7D";

        assertThat(plain.itemsOf(plain.upload(CSV, lockKey, "Leavers\nuser,team\neva,red\n")))
                .containsExactly("{\"User\":\"eva\",\"team\":\"red\"}");
        plain.upload(CSV, lockKey, "max,blue\nuser,team\neva,red\n")
                .expectProblem(400, "invalid-request", "Line 1 ", "could be an item");
    }

    @Test
    void whatShowsOnlyInALateRowAlsoAppliesToTheEarlierOnes() {
        String file = "Account;;Name;Amount\n" + "1;;Eva;1.250\n".repeat(3_000) + "2;x;Max;0,50\n";

        List<String> items = POOL.itemsOf(POOL.upload(CSV, "", file));

        assertThat(items.subList(0, 3_000))
                .containsOnly("{\"Account\":\"1\",\"column2\":\"\",\"Name\":\"Eva\",\"Amount\":\"1250\"}");
        assertThat(items.subList(3_000, items.size()))
                .containsExactly("{\"Account\":\"2\",\"column2\":\"x\",\"Name\":\"Max\",\"Amount\":\"0.50\"}");
    }

    @Test
    void aDryRunShowsTheSumsAndTheLastCall() {
        Answer dryRun = POOL.upload(CSV, DRY, HEADER + "1,Eva,0.10\n".repeat(7) + "2,Max,\"1,000.05\"\n");

        assertThat(dryRun.body()).contains("\"sums\":{\"Amount\":1000.75}");
        assertThat(Payouts.call(dryRun.json().get("lastCall"))).isEqualTo("2|Max|1000.05");
    }

    @Test
    void theStatedCountAndSumMustMatch() {
        String file = "Account;Name;Amount;Fee\n1;Eva;1.250;1.000\n2;Max;0,50;0,25\n";
        String lines =
                "{\"Account\":1,\"Name\":\"Eva\",\"Amount\":1.5}\n{\"Account\":2,\"Name\":\"Max\",\"Amount\":\"2\"}\n";

        POOL.upload(CSV, DRY + "&expectItems=2&expectSum=amount:1250.500", file).expect(200);
        assertThat(POOL.itemsOf(POOL.upload(CSV, "&expectSum=Fee:1000.25", file))
                        .getFirst())
                .contains("\"Fee\":\"1.000\"");
        POOL.upload(NDJSON, DRY + "&expectSum=Amount:3.5", lines).expect(200);
        REFUSED.upload(CSV, "&expectItems=3", file).expectProblem(400, "invalid-request", "has 2 items");
        REFUSED.upload(CSV, "&expectSum=Amount:1250.49", file).expectProblem(400, "invalid-request", "1250.50");
        REFUSED.upload(CSV, "&expectSum=Tax:1", file).expectProblem(400, "invalid-request", "no column \"Tax\"");
        REFUSED.upload(CSV, "&expectSum=Name:1", file).expectProblem(400, "invalid-request", "Line 2 ", "not a number");
        REFUSED.upload(CSV, "&expectSum=Amount:1,5", file).expectProblem(400, "invalid-request", "expectSum must be");
        REFUSED.upload(NDJSON, "&expectSum=Fee:0", lines).expectProblem(400, "invalid-request", "line 1", "Fee");
        REFUSED.submit(
                        "",
                        "\"expectSum\":\"Amount:1\",\"items\":[" + lines.strip().replace('\n', ',') + "]")
                .expectProblem(400, "invalid-request", "3.5");
        assertThat(REFUSED.stored()).isEmpty();
    }

    @Test
    void eachMediaTypeIsReadOrToldTheCause() throws IOException {
        String file = HEADER + "1,Eva,4\n";
        ByteArrayOutputStream gzipped = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(gzipped)) {
            out.write(file.getBytes(UTF_8));
        }

        assertThat(calls(POOL.upload("text/tab-separated-values", DRY, file.replace(',', '\t'))))
                .containsExactly("1|Eva|4");
        assertThat(calls(POOL.upload("application/jsonl", DRY, "{\"Account\":1,\"Name\":\"Eva\",\"Amount\":4}")))
                .containsExactly("1|Eva|4");
        assertThat(calls(POOL.upload(CSV + ";header=present", DRY, file))).containsExactly("1|Eva|4");
        REFUSED.upload(CSV + ";header=absent", "", file).expectProblem(400, "invalid-request", "header=absent");
        for (String type : List.of(CSV, NDJSON)) {
            REFUSED.upload(type, "", gzipped.toByteArray()).expectProblem(400, "invalid-request", "gzip");
        }
        REFUSED.upload("application/gzip", "", gzipped.toByteArray())
                .expectProblem(415, "unsupported-media-type", "gunzip");
        REFUSED.upload(CSV, "&sheet=May", file).expectProblem(400, "invalid-request", "sheet is for workbooks");
        REFUSED.upload(NDJSON, "&decimal=,", "1\n").expectProblem(400, "invalid-request", "decimal is for CSV");
    }

    private static String withAmounts(String delimiter, String amounts) {
        return HEADER.replace(",", delimiter)
                + amounts.replaceAll("([^~]+)~?", "1" + delimiter + "Eva" + delimiter + "\"$1\"\n");
    }

    private static void refused(String file, String query, int line, String... words) {
        Answer refusal = REFUSED.upload(CSV, query, file).expectProblem(400, "invalid-request", words);

        assertThat(refusal.number("/line")).as(refusal.body()).isEqualTo(line);
        assertThat(REFUSED.stored()).isEmpty();
    }
}
