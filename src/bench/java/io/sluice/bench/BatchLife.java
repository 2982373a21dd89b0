package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.testing.Api;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** One batch, from the upload of its CSV file to its deletion. */
final class BatchLife {
    private BatchLife() {}

    /** One client takes and releases a lock every 10 ms meanwhile. Its figures are those of the last, largest pass. */
    static void inSmallHeap(Trial trial) {
        LockLatency locks = new LockLatency(trial);
        Growth.compare(trial, 100_000, growth -> locks.timeDuring(() -> live(trial, growth, false)));
        locks.record("");
    }

    /** Every call gets a 202. No inquiry decides until all the items are confirming; then the rule is changed. */
    static void allConfirming(Trial trial) {
        int size = trial.options().scaled(1_000_000);
        Api api = trial.sluice().api();
        String url = trial.site().nginx().url();
        String confirm =
                "\"confirm\":{\"url\":\"" + url + "?id={id}\",\"every\":\"1m\",\"successWhen\":{\"status\":[%d]}},";
        try (SluicePool pool =
                new SluicePool(trial.sluice(), Headline.CLIENTS, url + "accepted", confirm.formatted(201))) {
            String batch = pool.upload(writeCsv(trial.site().folder(), size));
            trial.record(
                    "until %,d are confirming, s".formatted(size),
                    Trial.seconds(() -> awaitCount(api, batch, "confirming", size)));
            api.put(
                            "/pools/" + pool.name(),
                            SluicePool.settings(Headline.CLIENTS, url + "accepted", confirm.formatted(200)))
                    .expect(200);
            trial.record("until all have succeeded, s", Trial.seconds(() -> awaitCount(api, batch, "succeeded", size)));
        }
    }

    private static void awaitCount(Api api, String batch, String state, int count) {
        await(state).atMost(Duration.ofMinutes(30)).until(() -> api.get(batch).number("/counts/" + state) == count);
    }

    static void withEveryStep(Trial trial) {
        Growth.compare(trial, 20_000, growth -> live(trial, growth, true));
    }

    private static void live(Trial trial, Growth growth, boolean everyStep) {
        int size = growth.size();
        Api api = trial.sluice().api();
        Path csv = writeCsv(trial.site().folder(), size);
        try (SluicePool pool =
                trial.sluice().open(Headline.CLIENTS, trial.site().nginx().url())) {
            pool.pause();
            String batch = growth.timed("upload CSV", () -> pool.upload(csv));
            if (everyStep) {
                growth.time("cancel", () -> {
                    api.post(batch + "/cancel").expect(200);
                    pool.awaitAll(batch, "cancelled", size);
                });
                growth.time(
                        "retry",
                        () -> api.post(batch + "/retry", "{\"states\":[\"cancelled\"]}")
                                .expect(200));
            }
            growth.time(
                    "run",
                    () -> trial.site().nginx().expectCalls(size, () -> {
                        pool.resume();
                        pool.awaitAll(batch, "succeeded", size);
                    }));
            growth.time("export CSV", () -> export(api, batch, "text/csv", size + 1));
            if (everyStep) {
                growth.time("export NDJSON", () -> export(api, batch, "application/x-ndjson", size));
                GoWide.timeLastPage(growth, api, batch + "/items?", "items");
            }
            growth.time("delete", () -> api.delete(batch).expect(204));
        }
    }

    static Path writeCsv(Path folder, int rows) {
        Path file = folder.resolve("items.csv");
        Unchecked.run(() -> {
            try (Writer csv = Files.newBufferedWriter(file)) {
                csv.write(Items.CSV_HEADER + "\n");
                for (int id = 0; id < rows; id++) {
                    csv.write(Items.csvRow(id) + "\n");
                }
            }
        });
        return file;
    }

    /** Reads as fast as it can, and checks the number of lines. */
    static void export(Api api, String batch, String type, int lines) {
        export(api, batch, "", type, lines);
    }

    static void export(Api api, String batch, String query, String type, int lines) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(api.base() + batch + "/items" + query))
                .version(HttpClient.Version.HTTP_1_1)
                .header("Accept", type)
                .build();
        try (HttpClient client = HttpClient.newHttpClient();
                InputStream body = Unchecked.get(() -> client.send(request, HttpResponse.BodyHandlers.ofInputStream()))
                        .body()) {
            long lineEnds = 0;
            byte[] buffer = new byte[64 * 1024];
            for (int count = body.read(buffer); count >= 0; count = body.read(buffer)) {
                for (int i = 0; i < count; i++) {
                    lineEnds += buffer[i] == '\n' ? 1 : 0;
                }
            }
            assertThat(lineEnds).as("lines exported").isEqualTo(lines);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
