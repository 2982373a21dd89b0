package io.sluice.batch;

import static io.sluice.batch.Batches.CSV;
import static io.sluice.batch.Batches.ECHO;
import static io.sluice.batch.Batches.NDJSON;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import io.sluice.testing.Api;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import java.nio.charset.Charset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ItemFilesTest {
    private static final Api API = Server.shared(StoreKind.SQLITE).api();
    private static final Batches ACCEPTED = Batches.inNewPool(API, ECHO).paused();
    private static final Batches REFUSED = Batches.inNewPool(API, ECHO).paused();
    private static final Charset WINDOWS = Charset.forName("windows-1252");
    private static final String CLEAN = "account,name,amount\n00123,Zoë,12.50\n00456,Li €,-7\n";
    private static final List<String> ITEMS = List.of(
            "{\"account\":\"00123\",\"name\":\"Zoë\",\"amount\":\"12.50\"}",
            "{\"account\":\"00456\",\"name\":\"Li €\",\"amount\":\"-7\"}");

    static Stream<Arguments> sameFile() {
        return Stream.of(
                argumentSet("clean", CLEAN),
                argumentSet("no last line end", CLEAN.strip()),
                argumentSet("BOM before a quoted name", "\uFEFF" + CLEAN.replace("account", "\"account\"")),
                argumentSet("CRLF", CLEAN.replace("\n", "\r\n")),
                argumentSet("CR", CLEAN.replace("\n", "\r")),
                argumentSet("semicolons", CLEAN.replace(',', ';')),
                argumentSet("tabs", CLEAN.replace(',', '\t')),
                argumentSet("Excel's hint", "sep=|\r\n" + CLEAN.replace(',', '|')),
                argumentSet("all quoted", CLEAN.replaceAll("[^,\n]+", "\"$0\"")),
                argumentSet("empty rows", "\n,,\n" + CLEAN.replace("\n", "\n\n \n\"\",,\n")),
                argumentSet("empty columns", CLEAN.replaceAll(".+", ",$0,,")),
                argumentSet("a title", "Payouts\n\n" + CLEAN),
                argumentSet("a padded title", "Payouts,,\n,,\n" + CLEAN),
                argumentSet("titles over semicolons", "\nPayouts, draft\nMay\n" + CLEAN.replace(',', ';')),
                argumentSet("spaces after the commas", CLEAN.replace(",", ", ").replace("Zoë", "\"Zoë\"")),
                argumentSet("spaces below a padded title", "Payouts,,\n" + CLEAN.replace(",", ", ")),
                argumentSet("bars", CLEAN.replace(',', '|')),
                argumentSet("a comma after the header", CLEAN.replaceFirst("\n", ",\n")),
                argumentSet("a comma after one row", CLEAN.replace("12.50", "12.50,")),
                argumentSet(
                        "text formulas", CLEAN.replace("00123", "=\"00123\"").replace("00456", "\"=\"\"00456\"\"\"")),
                argumentSet("padded names", CLEAN.replace(",name,", ", name ,")));
    }

    @Test
    void aFileThatIsCalledTabSeparatedButHasNoTabIsNotTakenForOneColumn() {
        for (String file : List.of(CLEAN, CLEAN.replace(',', ';'), "Payouts\n\n" + CLEAN)) {
            assertThat(ACCEPTED.upload("text/tab-separated-values", Payouts.DRY, file)
                            .expect(200)
                            .json()
                            .findValues("item"))
                    .map(Object::toString)
                    .containsAll(ITEMS);
        }
        assertThat(ACCEPTED.upload("text/tab-separated-values", Payouts.DRY, "name\nEva\nMax\n")
                        .number("/total"))
                .isEqualTo(2);
    }

    @ParameterizedTest
    @MethodSource("sameFile")
    void aCsvAsPeopleSaveItGivesTheCleanFilesItems(String file) {
        assertThat(ACCEPTED.itemsOf(ACCEPTED.upload(CSV, "", file))).isEqualTo(ITEMS);
    }

    @Test
    void anotherEncodingIsReadOnlyIfItIsNamed() {
        for (Charset charset : List.of(WINDOWS, UTF_16LE)) {
            byte[] file = CLEAN.getBytes(charset);
            assertThat(ACCEPTED.itemsOf(ACCEPTED.upload(CSV + ";charset=" + charset, "", file)))
                    .isEqualTo(ITEMS);
            assertThat(ACCEPTED.itemsOf(ACCEPTED.upload(CSV, "&charset=" + charset, file)))
                    .isEqualTo(ITEMS);
            REFUSED.upload(CSV, "", file).expectProblem(400, "invalid-request", "Line ", "charset=");
        }
        REFUSED.upload(CSV, "", ("a,b\r\n" + "1,2\r\n".repeat(70_000) + "é,2\r\n").getBytes(WINDOWS))
                .expectProblem(400, "invalid-request", "Line 70002 ", "charset=windows-1252");
        REFUSED.upload(CSV, "", "a,b\n1,2\n".getBytes(UTF_16LE)).expectProblem(400, "invalid-request", "utf-16le");
    }

    @Test
    void aByteOrderMarkNamesTheEncodingWhateverElseDoes() {
        for (Charset charset : List.of(UTF_8, UTF_16LE, UTF_16BE)) {
            byte[] file = ("\uFEFF" + CLEAN).getBytes(charset);
            for (String type : List.of(CSV, CSV + ";charset=windows-1252", CSV + ";charset=utf-16")) {
                assertThat(ACCEPTED.itemsOf(ACCEPTED.upload(type, "", file))).isEqualTo(ITEMS);
            }
        }
    }

    @Test
    void cellsAreUntouched() {
        assertThat(ACCEPTED.itemsOf(ACCEPTED.upload(CSV, "", "a,b,c\n 1 ,\"x\r\n\"\"y\"\",\",\n#2,5\" \\n\0,'=null\n")))
                .containsExactly(
                        "{\"a\":\" 1 \",\"b\":\"x\\r\\n\\\"y\\\",\",\"c\":\"\"}",
                        "{\"a\":\"#2\",\"b\":\"5\\\" \\\\n\\u0000\",\"c\":\"'=null\"}");
    }

    @Test
    void theDelimiterIsToldFromTheRowsOrNamed() {
        assertThat(ACCEPTED.itemsOf(ACCEPTED.upload(CSV, "", "name;amount, EUR\nLi;12\n")))
                .containsExactly("{\"name\":\"Li\",\"amount, EUR\":\"12\"}");
        assertThat(ACCEPTED.itemsOf(ACCEPTED.upload(CSV, "&delimiter=;", "name;amount, EUR\nLi;12,50\n")))
                .containsExactly("{\"name\":\"Li\",\"amount, EUR\":\"12,50\"}");
        assertThat(ACCEPTED.itemsOf(ACCEPTED.upload(CSV, "", "account\n\n00123\n\"a;b\"\n")))
                .containsExactly("{\"account\":\"00123\"}", "{\"account\":\"a;b\"}");
        assertThat(ACCEPTED.itemsOf(ACCEPTED.upload(CSV, "&delimiter=tab", "user\nbob\nu1\nu2\n")))
                .hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "name,account,amount\nLi,00123,1.00\nTotal,00456,12.50\n",
                "name,iban,amount\nLi,DE89370400440532013000,1.00\nSum,FR7630006000011234567890189,12.50\n",
                "name,reference,amount\nLi,P-1,1.00\nTotal,P-2,12.50\n",
                "name\nLi\nTotal\n",
                "name,01,02\nLi,1,2\nBo,3,4\n",
                "2029,2030\n1,2\n3,4\n",
                "0,1,2\na,b,c\nd,e,f\n"
            })
    void aGoodFileThatResemblesABadOneIsTaken(String file) {
        assertThat(ACCEPTED.itemsOf(ACCEPTED.upload(CSV, "", file))).hasSize(2);
    }

    static Stream<Arguments> ambiguousCsv() {
        return Stream.of(
                argumentSet("curl -d", CLEAN.replace("\n", ""), 1, "--data-binary"),
                argumentSet("only a header", "a,b\n", 1, "no rows"),
                argumentSet("no header", "00123,12.50\n00456,7\n", 1, "Add a header"),
                argumentSet("a bare list of numbers", "1\n2\n3\n", 1, "Add a header"),
                argumentSet("bare rows of numbers", "1,100\n2,250\n", 1, "Add a header"),
                argumentSet("a bare list of addresses", "li@example.com\nbo@example.com\n", 1, "Add a header"),
                argumentSet("no header over IBANs", "Li,DE89370400440532013000,7\nBo,x,8\n", 1, "Add a header"),
                argumentSet("totals in every column", CLEAN + "Total,2,5.50\n", 4, "totals"),
                argumentSet("a title as wide as the header", "Payouts, May\naccount,sum\n00123,1.50\n", 1, "title"),
                argumentSet("a wide title", "Run,May,Draft\n,,\n" + CLEAN, 1, "headerLine"),
                argumentSet("names with unquoted commas", "name\nLi\nDoe, Jane\nRoe, Ann\n", 1, "headerLine"),
                argumentSet("a value past the last name", CLEAN + "1,Doe,Jane,2\n", 4, "4 cells"),
                argumentSet("a subtotal", CLEAN + ",,5.5\n00789,Bo,1\n", 4, "totals"),
                argumentSet("a title over one column", "Payouts for May\naccount\n00123\nDE456\n", 1, "title"),
                argumentSet("notes over one column", "Payouts\nExported: 3 May\naccount\n1\n2\n", 1, "title"),
                argumentSet("a comment over one column", "# Payouts\nname\nLi\n", 1, "title"),
                argumentSet("a row of units", CLEAN.replaceFirst("\n", "\n,,(EUR)\n"), 2, "units"),
                argumentSet("a row of totals", CLEAN + "Total,,5.50\n,,\n", 4, "totals"),
                argumentSet("two delimiters", "name;amount, EUR\nLi;12,50\n", 1, "?delimiter="),
                argumentSet("a repeated column", "\na,b,a\n1,2,3\n", 2, "repeats the column \"a\""),
                argumentSet("a short row", CLEAN + "1,2\n", 4, "2 cells"),
                argumentSet("a decimal comma that shifts a row", "amount,note\n1,\n12,50,\n", 3, "3 cells"),
                argumentSet("after quoted line ends", "a,b\r\n\"x\r\ny\nz\",1\r\n\r\n2\r\n", 6, "1 cell"),
                argumentSet("after many of them", "a,b\r\n" + "\"xx\r\n\",1\r\n".repeat(9_000) + "2", 18_002, "1 cell"),
                argumentSet("an open quote", CLEAN + "1,\"x,2\n3,y,4\n", 4, "quote"),
                argumentSet("text after a quote", CLEAN + "1,\"x\"y,2\n", 4, "quote"),
                argumentSet("joined files", CLEAN + "\uFEFF" + CLEAN, 4, "repeats the header"));
    }

    @ParameterizedTest
    @MethodSource("ambiguousCsv")
    void anAmbiguousCsvIsRefusedWithLineAndCause(String file, int line, String cause) {
        REFUSED.upload(CSV, "", file).expectProblem(400, "invalid-request", "Line " + line + " ", cause);
        assertThat(REFUSED.stored()).isEmpty();
    }

    @Test
    void ndjsonIgnoresBomLineEndsAndEmptyLines() {
        String file = "\uFEFF{\"a\":1}\r\n\r\n 2\t\n" + "\n".repeat(300_000) + "\"three\"\rnull\n5";

        assertThat(ACCEPTED.itemsOf(ACCEPTED.upload(NDJSON, "", file)))
                .containsExactly("{\"a\":1}", "2", "\"three\"", "null", "5");
    }

    static Stream<Arguments> ambiguousNdjson() {
        return Stream.of(
                argumentSet("curl -d on objects", "{\"a\":1}{\"a\":2}", 1, "--data-binary"),
                argumentSet("curl -d on numbers", "123", 1, "--data-binary"),
                argumentSet("curl -d on words", "truefalse", 1, "--data-binary"),
                argumentSet("a pretty-printed array", "[\n  {\"a\":1},\n  {\"a\":2}\n]\n", 1, "one line"),
                argumentSet("a cut line", "{\"a\":1}\n{\"a\":\n{\"a\":3}\n{\"a\":4}\n", 2, "one line"),
                argumentSet("a cut last line", "{\"a\":1}\n\n{\"a\":\"x", 3, "not one JSON value"),
                argumentSet("a bare word", "1\n2\nthree\n4\n", 3, "not one JSON value"),
                argumentSet("commas between lines", "{},\n{}\n", 1, "not one JSON value"));
    }

    @ParameterizedTest
    @MethodSource("ambiguousNdjson")
    void ambiguousNdjsonIsRefusedWithLineAndCause(String file, int line, String cause) {
        REFUSED.upload(NDJSON, "", file).expectProblem(400, "invalid-request", "Line " + line + " ", cause);
        assertThat(REFUSED.stored()).isEmpty();
    }

    @Test
    void anEmptyFileIsRefused() {
        REFUSED.upload(CSV, "", "\uFEFF").expectProblem(400, "invalid-request", "empty");
        REFUSED.upload(NDJSON, "", "\n").expectProblem(400, "invalid-request", "no items");
    }
}
