package io.sluice.batch;

import static io.sluice.batch.Batches.ECHO;
import static io.sluice.batch.Batches.NDJSON;
import static io.sluice.batch.Payouts.DRY;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import io.sluice.batch.RandomSheet.File;
import io.sluice.batch.RandomSheet.Payment;
import io.sluice.json.Json;
import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.Workbook;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import tools.jackson.databind.JsonNode;

/** Seeded runs over many files. {@code -Dseeds=20000} makes them try more. */
@Timeout(600)
class RandomSheetsTest {
    private static final int SEEDS = Integer.getInteger("seeds", 120);
    private static final Api API = Server.shared(StoreKind.SQLITE).api();
    private static final Batches POOL = Payouts.pool(API);
    private static final Batches PLAIN = Batches.inNewPool(API, ECHO).paused();
    private static final List<String> INSERTS = List.of(
            "\"",
            ",",
            ";",
            "\t",
            "\n",
            "\r",
            "\0",
            " ",
            "-",
            ".",
            "=\"",
            "<",
            "/>",
            "&",
            "{",
            "[",
            "\u00FF",
            "99999999999",
            "E+999",
            "sep=\"\n",
            "sluice_state,sluice_index,sluice_batch,",
            "Total");

    private int readByTemplates;
    private int readWithout;

    @Test
    void aTableGivesItsOwnCallsOrARefusalHoweverItIsWritten() {
        assertAll(IntStream.range(0, SEEDS).mapToObj(seed -> () -> check(seed)));

        assertThat(readByTemplates).isGreaterThan(SEEDS * 3 / 4);
        assertThat(readWithout).isGreaterThan(SEEDS / 2);
    }

    private void check(int seed) {
        RandomSheet sheet = new RandomSheet(seed);
        File file = sheet.file;
        String shown = "seed %d, %s: %s"
                .formatted(
                        seed,
                        file.query(),
                        file.type().equals(Workbook.TYPE)
                                ? sheet.payments
                                : Json.string(new String(file.bytes(), UTF_8)));

        Answer named = POOL.upload(file.type(), DRY + file.query(), file.bytes());
        Answer plain = PLAIN.upload(file.type(), DRY + file.query(), file.bytes());

        assertThat(List.of(named.status(), plain.status())).as(shown).isSubsetOf(200, 400);
        if (named.status() == 200) {
            readByTemplates++;
            assertThat(named.number("/total")).as(shown).isEqualTo(sheet.payments.size());
            assertThat(Payouts.calls(named))
                    .as(shown)
                    .isEqualTo(
                            sheet.payments.stream().map(RandomSheetsTest::call).toList());
        }
        if (plain.status() == 200) {
            readWithout++;
            assertThat(plain.number("/total")).as("no templates, " + shown).isEqualTo(sheet.payments.size());
            assertThat(plain.json()
                            .get("calls")
                            .valueStream()
                            .map(call -> field(call, "Account") + "|" + field(call, "Name")))
                    .as("no templates, " + shown)
                    .isEqualTo(sheet.payments.stream()
                            .map(it -> it.account() + "|" + it.name())
                            .toList());
        }
    }

    @Test
    void aMangledFileIsReadOrRefused() {
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed * 31L);
            File sheet = new RandomSheet(seed).file;
            List<File> files = List.of(
                    new File(sheet.type(), sheet.query(), mangle(sheet.bytes(), random)),
                    new File(
                            NDJSON,
                            "&expectSum=Amount:3",
                            mangle(
                                    "{\"Account\":1,\"Name\":\"é\",\"Amount\":1.5}\n"
                                            .repeat(2)
                                            .getBytes(UTF_8),
                                    random)),
                    new File(Workbook.TYPE, "", mangledWithin(random)));
            for (File file : files) {
                Answer answer = (seed % 2 == 0 ? POOL : PLAIN).upload(file.type(), DRY + file.query(), file.bytes());

                assertThat(answer.status())
                        .as("seed %d, %s: %s", seed, file.type(), answer.body())
                        .isIn(200, 400, 413);
            }
        }
    }

    /** A sound zip file, so that the damage reaches the readers of its parts. */
    private static byte[] mangledWithin(Random random) {
        Map<String, Stream<String>> parts = new Workbook()
                .formats("#,##0.00;(0)", "dd/mm/yyyy")
                .sharedStrings(() -> Stream.of("<t>Eva</t>", "<r><t>M_x0061_x</t></r>"))
                .sheet(
                        "June",
                        Workbook.textRow("Account", "Name", "Amount"),
                        Workbook.row(Workbook.number("47605", 2), Workbook.shared(1), Workbook.number("4.5", 1)),
                        "<row r=\"7\"><c r=\"A7\" t=\"b\"><v>1</v></c><c r=\"C7\" s=\"1\"><f>C2</f><v>2</v></c></row>")
                .parts();
        List<String> names = List.copyOf(parts.keySet());
        String name = random.nextBoolean() ? names.getLast() : names.get(random.nextInt(names.size()));
        byte[] xml = parts.get(name).collect(joining()).getBytes(UTF_8);
        parts.put(name, Stream.of(new String(mangle(xml, random), UTF_8)));
        return Workbook.zip(parts);
    }

    private static byte[] mangle(byte[] bytes, Random random) {
        StringBuilder text = new StringBuilder(new String(bytes, ISO_8859_1));
        for (int changes = 1 + random.nextInt(2); changes > 0 && text.length() > 1; changes--) {
            int at = random.nextInt(1, text.length());
            int end = Math.min(text.length(), at + random.nextInt(1, 30));
            int value = Math.max(text.indexOf("\"", at), text.indexOf("<v>", at) + 2) + 1;
            switch (random.nextInt(6)) {
                case 0 -> text.setCharAt(at, (char) random.nextInt(256));
                case 1 -> text.delete(at, end);
                case 2 -> text.insert(at, text.substring(at, end));
                case 3 -> text.setLength(at);
                case 4 -> text.insert(value, INSERTS.get(random.nextInt(INSERTS.size())));
                default -> text.insert(at, INSERTS.get(random.nextInt(INSERTS.size())));
            }
        }
        return text.toString().getBytes(ISO_8859_1);
    }

    private static String call(Payment payment) {
        return String.join(
                "|",
                payment.account(),
                payment.name(),
                payment.amount().stripTrailingZeros().toPlainString());
    }

    private static String field(JsonNode call, String name) {
        return call.get("item").properties().stream()
                .filter(field -> field.getKey().equalsIgnoreCase(name))
                .map(field -> field.getValue().asString())
                .collect(joining());
    }
}
