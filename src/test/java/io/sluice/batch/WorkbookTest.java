package io.sluice.batch;

import static io.sluice.batch.Batches.CSV;
import static io.sluice.batch.Batches.ECHO;
import static io.sluice.batch.Payouts.DRY;
import static io.sluice.batch.Payouts.calls;
import static io.sluice.batch.Payouts.skippedLines;
import static io.sluice.testing.Workbook.TYPE;
import static io.sluice.testing.Workbook.number;
import static io.sluice.testing.Workbook.row;
import static io.sluice.testing.Workbook.shared;
import static io.sluice.testing.Workbook.text;
import static io.sluice.testing.Workbook.textRow;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.Workbook;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkbookTest {
    private static final Api API = Server.shared(StoreKind.SQLITE).api();
    private static final Batches POOL = Payouts.pool(API);
    private static final Batches PLAIN = Batches.inNewPool(API, ECHO).paused();
    private static final String HEADER = textRow("Account", "Name", "Amount");
    private static final String EVA = row(text("1"), text("Eva"), number("4", 0));

    /** Where a zip's directory has an entry's checksum and its unpacked size, counted back from its name. */
    private static final int CHECKSUM = -30;

    private static final int SIZE = -22;

    @ParameterizedTest
    @CsvSource({
        "en-US.csv, text/csv",
        "de-DE.csv, text/csv;charset=windows-1252",
        "fr-FR.csv, text/csv",
        "en-US.xlsx," + TYPE,
        "de-DE.xlsx," + TYPE,
        "fr-FR.xlsx," + TYPE
    })
    void whatLibreOfficeSavedGivesTheSameCalls(String name, String type) throws IOException {
        byte[] file = Files.readAllBytes(Path.of("src/test/resources/libreoffice", name));

        Answer dryRun = POOL.upload(type, DRY + "&totalsRow=true", file);

        assertThat(calls(dryRun))
                .containsExactly("00123|Zoë Müller|1250", "00456|Doe, Jane; \"J\" & Co|0.3", "78901|Li|-1234567.89");
        assertThat(skippedLines(dryRun)).containsExactly(1L, 7L);
        assertThat(PLAIN.upload(type, DRY + "&totalsRow=true", file).expect(200).number("/total"))
                .isEqualTo(3);
        POOL.upload(type, DRY, file).expectProblem(400, "invalid-request", "Line 7 ", "totals");
        PLAIN.upload(type, DRY, file).expectProblem(400, "invalid-request", "Line 7 ", "totals");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '!', quoteCharacter = '`', textBlock = """
            0.30000000000000004  ! General               ! 0.3
            1.23456789012345E+14 ! General               ! 123456789012345
            1E-3                 ! 0.00                  ! 0.001
            123                  ! 00000                 ! 00123
            -7.5                 ! 000.00                ! -007.5
            1234567              ! 000\\-00\\-0000       ! 001234567
            30123                ! "0"#                  ! 030123
            1250                 ! #,##0.00\\ [$€-407]   ! 1250
            5                    ! 0 "days"              ! 5
            47605                ! dd/mm/yyyy            ! 2030-05-02
            47605.4375           ! [$-409]d\\-mmm\\-yy   ! 2030-05-02T10:30:00
            47605                ! yyyy\\-mm\\-dd\\ hh:mm ! 2030-05-02T00:00:00
            0.4375               ! h:mm AM/PM            ! 10:30:00
            1.5                  ! [h]:mm                ! PT36H
            """)
    void aNumberIsItsStoredValue(String stored, String format, String expected) {
        assertThat(valueOf(new Workbook().formats(format), number(stored, 1))).isEqualTo(expected);
    }

    @Test
    void otherKindsOfCellBecomeText() {
        Workbook book = new Workbook()
                .sharedStrings(() -> Stream.of(
                        "<t>unused</t>",
                        "<r><t>Zo</t></r><r><rPr><b/></rPr><t>ë_x000D_</t></r><rPh><t>guide</t></rPh>"));

        assertThat(valueOf(book, shared(1))).isEqualTo("Zoë\r");
        assertThat(valueOf(book, "<c t=\"str\"><f>TEXT(7,\"000\")</f><v>007</v></c>"))
                .isEqualTo("007");
        assertThat(valueOf(book, "<c><f>1+1</f><v>2</v></c>")).isEqualTo("2");
        assertThat(valueOf(book, "<c t=\"b\"><v>1</v></c>")).isEqualTo("TRUE");
        assertThat(valueOf(book, text("&".repeat(120_000)))).hasSize(120_000);
        assertThat(valueOf(book.formats("d.m.yy").settings("<workbookPr date1904=\"1\"/>"), number("46143", 1)))
                .isEqualTo("2030-05-02");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '!', quoteCharacter = '`', textBlock = """
            12.505             ! 0.00                     ! true
            12.5               ! #,##0                    ! true
            -12.5              ! 0.00;[Red](0)            ! true
            33.333333333333336 ! General                  ! true
            1250               ! #,##0,                   ! true
            1.255              ! 0.000                    ! false
            1.125              ! General                  ! false
            12.499999999999998 ! 0.0                      ! false
            12.25              ! _("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_) ! false
            """)
    void anAmountThatIsShownRoundedIsRefused(String stored, String format, boolean rounded) {
        byte[] book = new Workbook()
                .formats(format)
                .sheet("May", HEADER, row(text("1"), text("Eva"), number(stored, 1)))
                .bytes();

        Answer answer = POOL.upload(TYPE, DRY + "&asIs=true&decimal=,", book);

        if (rounded) {
            answer.expectProblem(400, "invalid-request", "Line 2 ", "rounded");
        } else {
            assertThat(answer.expect(200).json().at("/sums/Amount").asDouble())
                    .isCloseTo(Double.parseDouble(stored), within(1e-9));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            <c t="e"><f>1/0</f><v>#DIV/0!</v></c> | holds an error      | asIs=true
            <c><v>1.23456789012345E+17</v></c>    | more than 15 digits | asIs=true
            <c><f>B9</f><v/></c>                  | never calculated    | save it
            <c><f>B9</f><v>0</v></c>              | never calculated    | save it
            """)
    void aDamagedCellIsSentOnlyAsIs(String cell, String cause, String wayOut) {
        byte[] book = new Workbook()
                .settings("<calcPr fullCalcOnLoad=\"1\"/>")
                .sheet("May", HEADER, row(text("1"), cell, number("4", 0)))
                .bytes();

        POOL.upload(TYPE, DRY, book).expectProblem(400, "invalid-request", "Line 2 ", "\"Name\"", cause, wayOut);
        assertThat(calls(POOL.upload(TYPE, DRY + "&asIs=true", book))).hasSize(1);
    }

    @Test
    void hiddenRowsAreNamed() {
        String hidden = EVA.replace("<row>", "<row hidden=\"1\">");
        byte[] book = new Workbook()
                .sheet("May", HEADER, EVA, hidden, "<row hidden=\"1\"/>", hidden.replace("<row ", "<row r=\"9\" "))
                .bytes();

        POOL.upload(TYPE, DRY, book).expectProblem(400, "invalid-request", "Line 3 ", "3, 9.", "asIs=true");
        assertThat(calls(POOL.upload(TYPE, DRY + "&asIs=true", book))).hasSize(3);
    }

    @Test
    void ofSeveralFilledSheetsOneMustBeNamed() {
        Workbook book = new Workbook().sheet("Blank", "<row><c s=\"0\"/></row>").sheet("May", HEADER, EVA);
        assertThat(calls(POOL.upload(TYPE, DRY, book.bytes()))).containsExactly("1|Eva|4");
        byte[] two = book.sheet("June", HEADER, EVA.replace("Eva", "Max")).bytes();
        Batches june = Payouts.pool(API);
        API.patch("/pools/" + june.pool(), "{\"file\":{\"sheet\":\"June\",\"delimiter\":\";\"}}")
                .expect(200);

        POOL.upload(TYPE, DRY, two).expectProblem(400, "invalid-request", "sheets: \"May\", \"June\"", "?sheet=");
        POOL.upload(TYPE, DRY + "&sheet=July", two)
                .expectProblem(400, "invalid-request", "no sheet \"July\"", "\"June\"");
        assertThat(calls(june.upload(TYPE, DRY, two))).containsExactly("1|Max|4");
        assertThat(calls(june.upload(TYPE, DRY + "&sheet=may", two))).containsExactly("1|Eva|4");
    }

    @Test
    void cellsAreFoundByTheirAddresses() {
        byte[] book = new Workbook()
                .sheet("May", HEADER, "<row r=\"5\"><c r=\"A5\"><v>1</v></c><c r=\"C5\"><v>4</v></c></row>")
                .bytes();

        assertThat(calls(POOL.upload(TYPE, DRY, book))).containsExactly("1||4");
    }

    @Test
    void underTheWrongMediaTypeTheAnswerSaysWhatTheFileIs() {
        byte[] book = new Workbook().sheet("May", HEADER, EVA).bytes();

        POOL.upload(CSV, "", book).expectProblem(400, "invalid-request", "workbook", TYPE);
        POOL.upload("application/octet-stream", "", book)
                .expectProblem(415, "unsupported-media-type", "is a zip file", TYPE);
        POOL.upload(TYPE, "", "a,b\n1,2\n").expectProblem(400, "invalid-request", "text/csv");
        POOL.upload(TYPE, "", "ÐÏ\21à¡±".getBytes(ISO_8859_1))
                .expectProblem(400, "invalid-request", ".xls ", "password");
        POOL.upload(TYPE, "", Workbook.zip(Map.of("a.csv", Stream.of("a\n1\n"))))
                .expectProblem(400, "invalid-request", "not a whole .xlsx");
    }

    @Test
    void aWorkbookThatUnpacksToTooMuchIsRefused() {
        Workbook book = new Workbook().sheet("May", HEADER, EVA);
        byte[] bomb = new Workbook()
                .sheet("May", () -> Stream.generate(() -> " ".repeat(1 << 20)).limit(20))
                .bytes();
        Map<String, Stream<String>> manyParts = book.parts();
        IntStream.range(0, 2_000).forEach(i -> manyParts.put("x".repeat(600) + i, Stream.empty()));
        String[] manyNames =
                IntStream.range(0, 3_000).mapToObj(i -> "<a" + i + "/>").toArray(String[]::new);

        assertThat(Stream.of(
                        withDirectoryField(book.bytes(), SIZE, (int) (3L << 30)),
                        withDirectoryField(bomb, SIZE, 1 << 30),
                        withDirectoryField(bomb, SIZE, 100_000),
                        Workbook.zip(manyParts),
                        new Workbook().sheet("May", manyNames).bytes(),
                        new Workbook()
                                .sheet("May", "<row a=\"" + "x".repeat(2 << 20) + "\"/>")
                                .bytes(),
                        new Workbook()
                                .sheet("May", HEADER, textRow("x".repeat(2 << 20)))
                                .bytes()))
                .allSatisfy(file -> POOL.upload(TYPE, DRY, file).expectProblem(413, "too-large"));
    }

    @Test
    void aCorruptWorkbookOrOneWithEntitiesIsRefused() {
        Workbook book = new Workbook().sheet("May", HEADER, EVA);
        Map<String, Stream<String>> withEntity = book.parts();
        withEntity.put(
                "xl/sheet0.xml",
                Stream.of("<!DOCTYPE a [<!ENTITY e \"Eva\">]><a>", HEADER, EVA.replace("Eva", "&e;"), "</a>"));

        assertThat(Stream.of(withDirectoryField(book.bytes(), CHECKSUM, 1), Workbook.zip(withEntity)))
                .allSatisfy(file -> POOL.upload(TYPE, DRY, file).expectProblem(400, "invalid-request", "damaged"));
        POOL.upload(
                        TYPE,
                        DRY,
                        new Workbook().sheet("May", HEADER, row(shared(0))).bytes())
                .expectProblem(400, "invalid-request", "Line 2 ", "damaged");
    }

    private static String valueOf(Workbook book, String cell) {
        byte[] file = book.sheet("May", textRow("value"), row(cell)).bytes();
        return PLAIN.upload(TYPE, DRY, file).expect(200).text("/calls/0/item/value");
    }

    /** Changes what the zip's directory says of the first sheet. */
    private static byte[] withDirectoryField(byte[] zip, int field, int value) {
        int name = new String(zip, ISO_8859_1).lastIndexOf("xl/sheet0.xml");
        return ByteBuffer.wrap(zip.clone())
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(name + field, value)
                .array();
    }
}
