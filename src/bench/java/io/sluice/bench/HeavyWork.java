package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.Backend;
import io.sluice.testing.Programs;
import io.sluice.testing.Workbook;
import java.io.BufferedOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** How quick locks stay during the heaviest work that a caller can ask for. */
final class HeavyWork {
    static final String RETRY = "retry: ";
    static final String RESOLVE = "resolve: ";
    static final String DELETE = "delete: ";

    private static final int AT_ONCE = 4;
    private static final int ROWS = 1_000_000;

    private HeavyWork() {}

    static void exports(Trial trial) {
        int rows = trial.options().scaled(ROWS);
        try (SluicePool pool = pausedPool(trial)) {
            String batch = pool.upload(BatchLife.writeCsv(trial.site().folder(), rows));
            measure(trial, "", fourAtOnce(() -> BatchLife.export(trial.sluice().api(), batch, "text/csv", rows + 1)));
        }
    }

    static void uploads(Trial trial) {
        Path csv = BatchLife.writeCsv(trial.site().folder(), trial.options().scaled(ROWS));
        try (SluicePool pool = pausedPool(trial)) {
            measure(trial, "", fourAtOnce(() -> pool.upload(csv, "&allowDuplicate=true")));
        }
    }

    static void dryRuns(Trial trial) {
        int rows = trial.options().scaled(ROWS);
        Path csv = BatchLife.writeCsv(trial.site().folder(), rows);
        try (SluicePool pool = pausedPool(trial)) {
            measure(trial, "", fourAtOnce(() -> assertThat(pool.dryRun(csv)).isEqualTo(rows)));
        }
    }

    /** Each client pages through the whole batch for its last item. */
    static void searches(Trial trial) {
        int rows = trial.options().scaled(ROWS);
        Api api = trial.sluice().api();
        try (SluicePool pool = pausedPool(trial)) {
            String search = pool.upload(BatchLife.writeCsv(trial.site().folder(), rows)) + "/items?q=a" + (rows - 1);
            measure(trial, "", fourAtOnce(() -> {
                Answer page = api.get(search).expect(200);
                while (page.json().hasNonNull("next")) {
                    page = api.get(search + "&after=" + page.text("/next")).expect(200);
                }
                assertThat(page.number("/items/0/index")).isEqualTo(rows - 1);
            }));
        }
    }

    /** Every account and name is a shared string of its own, so together they would not fit in the small heap. */
    static void workbook(Trial trial) {
        int rows = trial.options().scaled(ROWS);
        Path file = trial.site().folder().resolve("items.xlsx");
        Workbook book = new Workbook()
                .formats("#,##0.00")
                .sharedStrings(() -> IntStream.range(0, 2 * rows).mapToObj(Items::sharedString))
                .sheet(
                        "Payouts",
                        () -> Stream.concat(
                                Stream.of(Workbook.textRow(Items.CSV_HEADER.split(",", -1))),
                                IntStream.range(0, rows).mapToObj(Items::workbookRow)));
        Unchecked.run(() -> book.writeTo(new BufferedOutputStream(Files.newOutputStream(file))));
        try (SluicePool pool = pausedPool(trial)) {
            measure(trial, "", () -> expectCount(trial.sluice().api().get(pool.upload(file)), "queued", rows));
        }
    }

    /** The batch runs again between the two, so that it is deleted with its outputs. */
    static void largeOutputs(Trial trial) {
        int items = trial.options().scaled(5_000);
        Api api = trial.sluice().api();
        Backend.Response refusal = Backend.Response.json(422, '"' + randomText(64 * 1024 - 2) + '"');
        try (Backend backend = new Backend(_ -> refusal);
                SluicePool pool = trial.sluice().open(16, backend.url())) {
            String batch = pool.submit("", items, Items::plain);
            pool.awaitAll(batch, "failed", items);
            pool.pause();
            measure(trial, RETRY, () -> expectCount(api.post(batch + "/retry"), "queued", items));
            pool.resume();
            pool.awaitAll(batch, "failed", items);
            measure(trial, DELETE, () -> api.delete(batch).expect(204));
        }
    }

    /** Only every other call ends unknown, since more would get the backend treated as down. */
    static void manyIndexes(Trial trial) {
        int count = Math.min(150_000, trial.options().scaled(150_000));
        Api api = trial.sluice().api();
        AtomicInteger calls = new AtomicInteger();
        try (MeteredBackend backend = new MeteredBackend(
                        _ -> CompletableFuture.completedFuture(calls.getAndIncrement() % 2 == 0 ? 500 : 200));
                SluicePool pool = trial.sluice().open(16, backend.url())) {
            String batch = pool.submit("", 2 * count, Items::plain);
            pool.awaitAll(batch, "unknown", count);
            pool.pause();
            String indexes = "\"indexes\":" + unknownIndexes(api, batch);
            String resolution = "{\"state\":\"failed\"," + indexes + "}";
            measure(trial, RESOLVE, () -> expectCount(api.post(batch + "/resolve", resolution), "failed", count));
            measure(trial, RETRY, () -> expectCount(api.post(batch + "/retry", "{" + indexes + "}"), "queued", count));
        }
    }

    /** Once the last item alone has succeeded, the first page has the most to look through. */
    static void stateFilter(Trial trial) {
        int rows = trial.options().scaled(ROWS);
        Api api = trial.sluice().api();
        try (SluicePool pool = pausedPool(trial)) {
            String batch = pool.upload(BatchLife.writeCsv(trial.site().folder(), rows));
            timeSucceededPage(trial, batch, "none of %,d has run, ms".formatted(rows));
            api.post(batch + "/cancel").expect(200);
            api.post(batch + "/retry", "{\"states\":[\"cancelled\"],\"indexes\":[%d]}".formatted(rows - 1))
                    .expect(200);
            pool.resume();
            pool.awaitAll(batch, "succeeded", 1);
            timeSucceededPage(trial, batch, "the last of %,d has run, ms".formatted(rows));
        }
    }

    private static void timeSucceededPage(Trial trial, String batch, String measure) {
        Runnable ask =
                () -> trial.sluice().api().get(batch + "/items?state=succeeded").expect(200);
        trial.site().awaitQuiet();
        ask.run();
        for (int i = 0; i < 9; i++) {
            trial.record(measure, 1_000 * Trial.seconds(ask));
        }
    }

    private static void measure(Trial trial, String prefix, Runnable work) {
        Headline.warmLocks(trial);
        LockLatency locks = new LockLatency(trial);
        trial.site().awaitQuiet();
        // So that what the set-up wrote is not flushed during the work.
        Programs.run(List.of("sync"));
        locks.timeDuring(() -> trial.record(prefix + "the work, s", Trial.seconds(work)));
        locks.record(prefix);
    }

    private static Runnable fourAtOnce(Runnable work) {
        return () -> Unchecked.inParallel(AT_ONCE, _ -> work.run());
    }

    private static SluicePool pausedPool(Trial trial) {
        SluicePool pool = trial.sluice().open(16, trial.site().nginx().url());
        pool.pause();
        return pool;
    }

    private static void expectCount(Answer batch, String state, int count) {
        assertThat(batch.expect(200).number("/counts/" + state))
                .as(batch.body())
                .isEqualTo(count);
    }

    /** As JSON without spaces, so that 150,000 fit in a body of 1 MiB. */
    private static String unknownIndexes(Api api, String batch) {
        return api.with("Accept", "application/x-ndjson")
                .get(batch + "/items?state=unknown")
                .expect(200)
                .body()
                .lines()
                .map(line -> JsonMapper.shared().readTree(line).get("index").toString())
                .collect(Collectors.joining(",", "[", "]"));
    }

    /** PostgreSQL would compress repeated text to almost nothing. */
    private static String randomText(int length) {
        byte[] bytes = new byte[length];
        new Random(1).nextBytes(bytes);
        return Base64.getEncoder().encodeToString(bytes).substring(0, length);
    }
}
