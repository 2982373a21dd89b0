package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Api;
import java.time.Duration;
import java.time.Instant;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What operators do to batches, and many batches that compete. */
final class WideBatches {
    private static final int[] STATUSES = {200, 200, 422, 200, 500};
    private static final int ITEMS_IN_EACH = 10;

    private WideBatches() {}

    /** A fifth of the items fail, and a fifth end unknown. */
    static void mending(Trial trial) {
        Api api = trial.sluice().api();
        Growth.compare(trial, 5_000, growth -> {
            int fifth = Math.max(1, growth.size() / 5);
            String unknown = indexes(fifth, 4);
            try (SluicePool pool =
                    trial.sluice().open(Headline.CLIENTS, trial.site().nginx().url() + "{status}")) {
                String batch =
                        pool.submit("", 5 * fifth, id -> "{\"id\":" + id + ",\"status\":" + STATUSES[id % 5] + "}");
                growth.time("run", () -> pool.awaitAll(batch, "unknown", fifth));
                pool.pause();
                growth.time(
                        "list the unknown",
                        () -> assertThat(GoWide.walk(api, batch + "/items?state=unknown&limit=1000", "items")
                                        .entries())
                                .isEqualTo(fifth));
                growth.time(
                        "export the failed",
                        () -> BatchLife.export(api, batch, "?state=failed", "text/csv", fifth + 1));
                growth.time(
                        "200 histories",
                        () -> new Random(1)
                                .ints(200, 0, 5 * fifth)
                                .forEach(index ->
                                        api.get(batch + "/items/" + index).expect(200)));
                growth.time(
                        "resolve",
                        () -> api.post(batch + "/resolve", "{\"state\":\"succeeded\"," + unknown + "}")
                                .expect(200));
                growth.time(
                        "correct and retry",
                        () -> api.post(
                                        batch + "/resolve",
                                        "{\"from\":\"succeeded\",\"state\":\"failed\",\"retry\":true," + unknown + "}")
                                .expect(200));
                growth.time("retry the failed", () -> api.post(batch + "/retry").expect(200));
                growth.time(
                        "cancel by index",
                        () -> api.post(batch + "/cancel", "{" + indexes(fifth, 2) + "}")
                                .expect(200));
                assertThat(api.get(batch).number("/counts/queued")).isEqualTo(fifth);
                Instant expiry = Instant.now().plusMillis(100);
                api.patch(batch, "{\"expiresAt\":\"" + expiry + "\"}").expect(200);
                Unchecked.sleep(Duration.between(Instant.now(), expiry));
                growth.time(
                        "expire",
                        () -> assertThat(api.get(batch + "?wait=1m").text("/expired"))
                                .isEqualTo("true"));
            }
        });
    }

    private static String indexes(int count, int first) {
        return IntStream.range(0, count)
                .mapToObj(i -> String.valueOf(5 * i + first))
                .collect(Collectors.joining(",", "\"indexes\":[", "]"));
    }

    /** Batches of ten items wait in a paused pool, and then all run. */
    static void competing(Trial trial) {
        Growth.compare(trial, 200, growth -> {
            Random random = new Random(1);
            timeRun(trial, growth, "alike", _ -> "");
            timeRun(trial, growth, "a priority each", _ -> "\"priority\":" + random.nextInt(1_000_000) + ",");
            timeRun(trial, growth, "one call at a time each", _ -> "\"concurrency\":1,");
            timeRun(trial, growth, "a lockKey each", batch -> "\"lockKey\":\"batch/" + batch + "\",");
            timeRun(trial, growth, "the same ten lockKeys", _ -> GoWide.BY_ACCOUNT);
        });
    }

    private static void timeRun(Trial trial, Growth growth, String step, IntFunction<String> fields) {
        Nginx nginx = trial.site().nginx();
        try (SluicePool pool = trial.sluice().open(Headline.CLIENTS, nginx.url())) {
            pool.pause();
            pool.submitEach(growth.size(), fields, ITEMS_IN_EACH);
            nginx.expectCalls(
                    ITEMS_IN_EACH * growth.size(),
                    () -> growth.time(step, () -> {
                        pool.resume();
                        pool.awaitIdle();
                    }));
        }
    }
}
