package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/** Batches whose backend or lock is in trouble. */
final class Hardships {
    static final int CAP = 64;
    static final String REFUSED = "calls refused, %";
    static final String CALLS_IN_OUTAGE = "calls during it";
    static final String RECOVERY = "full cap after, s";

    private static final int BEARS = 8;

    private Hardships() {}

    static void overload(Trial trial) {
        Headline.warmItems(trial);
        int items = MeteredBackend.callsToFill(BEARS, trial.duration().multipliedBy(2));
        try (MeteredBackend backend = new MeteredBackend(atOnce ->
                        atOnce > BEARS ? CompletableFuture.completedFuture(429) : MeteredBackend.slowly(200));
                SluicePool pool = trial.sluice().open(CAP, backend.url())) {
            pool.runBatch(items);
            trial.record(Headline.BUSY, backend.percentBusy(BEARS, items));
            trial.record(REFUSED, 100.0 * (backend.calls() - items) / backend.calls());
        }
    }

    static void outage(Trial trial) {
        Headline.warmItems(trial);
        Duration outage = Duration.ofSeconds(Math.min(60, trial.options().scaled(60)));
        MeteredBackend.Behaviour healthy = _ -> MeteredBackend.slowly(200);
        try (MeteredBackend backend = new MeteredBackend(healthy);
                SluicePool pool = new SluicePool(trial.sluice(), CAP, backend.url(), SluicePool.IDEMPOTENT)) {
            String batch = pool.submit("", 100_000, Items::plain);
            awaitFullCap(backend);
            backend.restart(_ -> CompletableFuture.completedFuture(503));
            Unchecked.sleep(outage);
            trial.record("outage, s", (double) outage.toSeconds());
            trial.record(CALLS_IN_OUTAGE, backend.calls());
            backend.restart(healthy);
            trial.record(RECOVERY, Trial.seconds(() -> awaitFullCap(backend)));
            Answer after = trial.sluice().api().get(batch);
            assertThat(after.number("/counts/failed") + after.number("/counts/unknown"))
                    .as(after.body())
                    .isZero();
        }
    }

    private static void awaitFullCap(MeteredBackend backend) {
        await("the full cap").atMost(Duration.ofMinutes(1)).until(() -> backend.peak() == CAP);
    }

    static void scatteredFailures(Trial trial) {
        Headline.warmItems(trial);
        int items = MeteredBackend.callsToFill(CAP, trial.duration());
        Random random = new Random(1);
        try (MeteredBackend backend =
                        new MeteredBackend(_ -> MeteredBackend.slowly(random.nextInt(20) == 0 ? 500 : 200));
                SluicePool pool = new SluicePool(trial.sluice(), CAP, backend.url(), SluicePool.IDEMPOTENT)) {
            pool.run("\"maxAttempts\":10,", items, Items::plain);
            assertThat(backend.peak()).as("calls at once").isLessThanOrEqualTo(CAP);
            trial.record(Headline.BUSY, backend.percentBusy(CAP, items));
        }
    }

    /** The others have keys of their own, and stand behind the blocked items in the same batch. */
    static void heldKey(Trial trial) {
        Headline.warmItems(trial);
        Api api = trial.sluice().api();
        api.post("/locks/account/A0", "{\"ttl\":\"1h\"}").expect(201);
        secondsForOthers(trial, 0);
        double alone = secondsForOthers(trial, 0);
        int blocked = trial.options().scaled(1_000_000);
        double behind = secondsForOthers(trial, blocked);
        trial.record("the others alone, s", alone);
        trial.record("the others behind %,d, s".formatted(blocked), behind);
        trial.record(LockScenarios.SLOWDOWN, behind / alone);
        api.delete("/locks/account/A0?force=true").expect(204);
    }

    private static double secondsForOthers(Trial trial, int blocked) {
        int others = trial.options().scaled(20_000);
        Api api = trial.sluice().api();
        try (SluicePool pool = trial.sluice().open(CAP, trial.site().nginx().url())) {
            pool.pause();
            String batch = pool.submit(
                    GoWide.BY_ACCOUNT, blocked + others, id -> Items.onAccount(id, id < blocked ? 0 : id + 1));
            trial.site().awaitQuiet();
            return Trial.seconds(() -> trial.site().nginx().expectCalls(others, () -> {
                pool.resume();
                await().atMost(Duration.ofMinutes(5))
                        .pollInterval(Duration.ofMillis(20))
                        .until(() -> api.get(batch).number("/counts/succeeded") == others);
            }));
        }
    }
}
