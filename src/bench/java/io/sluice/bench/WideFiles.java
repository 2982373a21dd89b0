package io.sluice.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.Workbook;
import java.math.BigDecimal;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Each kind of file on its way in, and the guards against paying twice. */
final class WideFiles {
    static final String BODY = """
            "body":{"reference":"{reference}","to":{"iban":"{iban}","name":"{name}"},"cents":"{minor:amount}"},""";

    private static final String CSV = "text/csv";
    private static final int LOOK_UPS = 200;

    private WideFiles() {}

    static void uploads(Trial trial) {
        Api api = trial.sluice().api();
        Growth.compare(trial, 10_000, growth -> {
            List<Payment> payments = Payment.some(growth.size());
            try (SluicePool pool = new SluicePool(
                    trial.sluice(), Headline.CLIENTS, trial.site().nginx().url(), BODY)) {
                pool.pause();
                Uploads uploads = new Uploads(api, pool, growth);
                String items = payments.stream().map(Payment::json).collect(Collectors.joining(","));
                String json = SluicePool.batch(pool.name(), "", items);
                growth.time("JSON", () -> api.post("/batches", json).expect(202));
                uploads.time(
                        "NDJSON",
                        "application/x-ndjson",
                        lines(payments.stream().map(Payment::json)),
                        "",
                        202);
                byte[] csv = lines(Payment.csvLines(payments));
                uploads.time("CSV, dry run", CSV, csv, "&dryRun=true", 200);
                String batch =
                        "/batches/" + uploads.time("CSV", CSV, csv, "", 202).text("/id");
                uploads.time("the same CSV, refused", CSV, csv, "", 409);
                uploads.time("CSV with a lockKey", CSV, csv, "&allowDuplicate=true&lockKey=accounts/%7Biban%7D", 202);
                uploads.time("European CSV", CSV, european(payments), "&charset=windows-1252&totalsRow=true", 202);
                uploads.time("workbook", Workbook.TYPE, workbook(payments), "", 202);
                String search = batch + "/items?q=" + payments.getLast().reference();
                growth.time(
                        "search",
                        () -> assertThat(GoWide.walk(api, search, "items").entries())
                                .isOne());
            }
        });
    }

    /** The file has 1,000 rows, and its size is that of a row. */
    static void manyColumns(Trial trial) {
        Api api = trial.sluice().api();
        Growth.compare(trial, 50, growth -> {
            IntFunction<String> row = line -> IntStream.range(0, growth.size())
                    .mapToObj(column -> line == 0 ? "field" + column : "R" + line + "C" + column)
                    .collect(Collectors.joining(","));
            try (SluicePool pool =
                    trial.sluice().open(Headline.CLIENTS, trial.site().nginx().url())) {
                pool.pause();
                byte[] csv = lines(IntStream.rangeClosed(0, 1_000).mapToObj(row));
                String id = new Uploads(api, pool, growth)
                        .time("upload", CSV, csv, "", 202)
                        .text("/id");
                growth.time("export", () -> BatchLife.export(api, "/batches/" + id, CSV, 1_001));
            }
        });
    }

    /** The rows of a cancelled batch are exported and sent anew. Then they come again, among as many new ones. */
    static void duplicates(Trial trial) {
        Api api = trial.sluice().api();
        Growth.compare(trial, 5_000, growth -> {
            List<Payment> payments = Payment.some(growth.size());
            try (SluicePool pool = new SluicePool(
                    trial.sluice(), Headline.CLIENTS, trial.site().nginx().url(), BODY)) {
                pool.change("{\"itemKey\":\"{reference}\"}");
                pool.pause();
                Uploads uploads = new Uploads(api, pool, growth);
                byte[] csv = lines(Payment.csvLines(payments));
                String first = "/batches/"
                        + uploads.time("upload with itemKey", CSV, csv, "", 202).text("/id");
                api.post(first + "/cancel").expect(200);
                byte[] export = api.with("Accept", CSV)
                        .get(first + "/items")
                        .expect(200)
                        .body()
                        .getBytes(UTF_8);
                String second = "/batches/"
                        + uploads.time("upload an export", CSV, export, "", 202).text("/id");
                pool.resume();
                growth.time("run", () -> pool.awaitAll(second, "succeeded", growth.size()));
                pool.pause();
                byte[] overlapping = lines(Stream.concat(
                        Payment.csvLines(payments),
                        Payment.some(growth.size()).stream().map(Payment::csv)));
                uploads.time("paid rows, refused", CSV, overlapping, "", 409);
                Answer skipping = uploads.time("paid rows, skipped", CSV, overlapping, "&onDuplicate=skip", 202);
                assertThat(skipping.number("/skippedCount")).isEqualTo(growth.size());
                growth.time(
                        LOOK_UPS + " look-ups",
                        () -> payments.stream().limit(LOOK_UPS).forEach(payment -> {
                            Answer found = api.get("/items?pool=" + pool.name() + "&key=" + payment.reference());
                            assertThat(found.expect(200).json().required("items"))
                                    .hasSize(2);
                        }));
                growth.time("delete", () -> api.delete(second).expect(204));
            }
        });
    }

    private record Uploads(Api api, SluicePool pool, Growth growth) {
        Answer time(String step, String type, byte[] file, String moreQuery, int status) {
            return growth.timed(
                    step,
                    () -> api.with("Content-Type", type)
                            .send("POST", "/batches?pool=" + pool.name() + moreQuery, BodyPublishers.ofByteArray(file))
                            .expect(status));
        }
    }

    static byte[] lines(Stream<String> lines) {
        return lines.collect(Collectors.joining("\n", "", "\n")).getBytes(UTF_8);
    }

    /** As Excel saves it in Germany, with a title above and the total below. */
    private static byte[] european(List<Payment> payments) {
        BigDecimal total = payments.stream().map(Payment::amount).reduce(BigDecimal.ZERO, BigDecimal::add);
        return payments.stream()
                .map(it -> String.join(";", it.reference(), it.iban(), it.name(), german(it.amount()), it.memo()))
                .collect(Collectors.joining(
                        "\r\n",
                        "Payouts for May\r\n" + String.join(";", Payment.COLUMNS) + "\r\n",
                        "\r\nTotal;;;" + german(total) + ";\r\n"))
                .getBytes(ISO_8859_1);
    }

    private static String german(BigDecimal amount) {
        return String.format(Locale.GERMANY, "%,.2f", amount);
    }

    private static byte[] workbook(List<Payment> payments) {
        return new Workbook()
                .formats("#,##0.00")
                .sheet(
                        "Payouts",
                        () -> Stream.concat(
                                Stream.of(Workbook.textRow(Payment.COLUMNS.toArray(String[]::new))),
                                payments.stream()
                                        .map(it -> Workbook.row(
                                                Workbook.text(it.reference()),
                                                Workbook.text(it.iban()),
                                                Workbook.text(it.name()),
                                                Workbook.number(it.amount().toString(), 1),
                                                Workbook.text(it.memo())))))
                .bytes();
    }
}
