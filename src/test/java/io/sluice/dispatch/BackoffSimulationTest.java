package io.sluice.dispatch;

import static io.sluice.dispatch.Simulation.MS;
import static io.sluice.dispatch.Simulation.SECOND;
import static io.sluice.dispatch.Simulation.function;
import static io.sluice.dispatch.Simulation.now;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.dispatch.Simulation.Reaction;
import io.sluice.function.Outcome;
import io.sluice.function.Reply;
import io.sluice.function.http.Answers;
import io.sluice.queue.Batch;
import io.sluice.queue.BatchState;
import io.sluice.queue.ItemState;
import io.sluice.queue.Pool;
import io.sluice.queue.WaitingOn;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bad rows, outages and broken backends each need their own response. */
class BackoffSimulationTest {
    private static final Answers ANSWERS = new Answers("{}");
    private static final String POST = function(1, false);
    private static final String IDEMPOTENT = function(1, true);

    private static Simulation answering(int limit, ToIntFunction<Job> status) {
        return new Simulation(
                1, limit, null, (job, _) -> new Reaction(ANSWERS.judge(status.applyAsInt(job), ""), 5 * MS));
    }

    @ParameterizedTest
    @CsvSource({
        "504, 4, 300ms, 8",
        "504, 10, 300ms, 5",
        "504, 64, 10s, 15",
        "504, 16, 10s, 12",
        "504, 10, 10s, 12",
        "504, 4, 10s, 12",
        "504, 1, 10s, 25",
        "503, 10, 10s, 10",
        "500, 64, 10s, 5"
    })
    void aRunOfBadRowsHardlyDelaysTheGoodOnes(int status, int limit, String cooldown, int seconds) {
        Simulation sim = answering(limit, job -> job.call().index() / 30 == 3 ? status : 200);
        String id = sim.submit(500, IDEMPOTENT.replace("300ms", cooldown));

        sim.runFor(seconds * SECOND);
        assertThat(sim.batches.get(id).counts().succeeded()).isEqualTo(470);

        sim.runToTheEnd();
        assertThat(sim.batches.get(id).counts().unknown()).isGreaterThanOrEqualTo(20);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 20})
    void anOutageFailsNoItemOfALockKey(int keys) {
        Outcome down = new Answers("{\"retryOn\": [503]}").judge(503, "");
        long from = now() + 20 * MS;
        Simulation sim = new Simulation(
                1,
                8,
                null,
                (_, _) -> new Reaction(
                        now() > from && now() < from + 60 * SECOND ? down : ANSWERS.judge(200, ""), 5 * MS));
        String id = sim.submit(300, null, 0, POST, index -> sim.pool + index % keys);

        sim.runFor(75 * SECOND);

        assertThat(sim.batches.get(id).counts().succeeded()).isEqualTo(300);
    }

    @Test
    void anOutageSparesTheOnlyItemOfALockKeyWhileOtherKeysHaveItemsUntried() {
        Outcome down = new Answers("{\"retryOn\": [503]}").judge(503, "");
        long back = now() + 60 * SECOND;
        Simulation sim = new Simulation(
                1, 8, null, (_, _) -> new Reaction(now() < back ? down : ANSWERS.judge(200, ""), 5 * MS));
        String id = sim.submit(12, null, 0, POST, index -> sim.pool + Math.min(index, 2));

        sim.runFor(75 * SECOND);

        assertThat(sim.batches.get(id).counts().succeeded()).isEqualTo(12);
    }

    @Test
    void rowsThatTimeOutGetNoMoreThanTheirAttempts() {
        Simulation sim = answering(8, job -> job.call().index() < 2 ? 504 : 200);
        String id = sim.submit(6, null, 0, IDEMPOTENT, index -> sim.pool + index % 2);

        sim.runFor(30 * SECOND);

        assertThat(sim.batches.get(id).counts().unknown()).isEqualTo(2);
        assertThat(sim.sent).hasSize(10);
    }

    @Test
    void anOutageThatFailedWhenMatchesStillSlowsThePool() {
        Outcome down = new Answers("{\"failedWhen\": {\"path\": \"\", \"in\": [1]}}").judge(503, "1");
        Simulation sim = new Simulation(1, 8, null, (_, _) -> new Reaction(down, 5 * MS));
        String id = sim.submit(1_000, POST);

        sim.runFor(10 * SECOND);

        assertThat(sim.batches.get(id).counts().failed()).isBetween(8, 30);
    }

    @Test
    void changesThatDoNotConcernABrokenBackendCostNoProbe() {
        Simulation sim = answering(1, job -> job.backend().endsWith(":1") ? 500 : 400);
        IntStream.range(0, 40).forEach(_ -> sim.submit(1, POST));
        String other = sim.submit(1, function(2, false));
        sim.runFor(SECOND);

        sim.pools.patch(sim.pool, settings -> settings);
        Retries.retry(sim, other, ItemState.FAILED);
        sim.wake();
        sim.runFor(30 * SECOND);

        assertThat(sim.pools.get(sim.pool).unknown()).isEqualTo(30);
    }

    @Test
    void aLockKeysFirstItemThatIsAlwaysPutOffFailsInTheEnd() {
        Simulation sim = answering(8, job -> job.call().index() < 2 ? 429 : 200);
        String id = sim.submit(10, null, 0, POST, index -> sim.pool + index % 2);

        sim.runToTheEnd();

        assertThat(sim.batches.get(id).counts())
                .returns(2, Batch.Counts::failed)
                .returns(8, Batch.Counts::succeeded);
    }

    @Test
    void aBackendThatLeavesMostCallsInDoubtGetsAProbeAMinuteUntilOneSucceeds() {
        AtomicInteger calls = new AtomicInteger();
        long mended = now() + 200 * SECOND;
        Simulation sim = answering(8, _ -> now() > mended ? 200 : calls.incrementAndGet() % 10 == 0 ? 400 : 500);
        String id = sim.submit(1_000, POST);

        sim.runFor(SECOND);
        int atFirst = sim.sent.size();
        assertThat(atFirst).isBetween(30, 45);
        sim.runFor(190 * SECOND);
        assertThat(sim.sent).hasSize(atFirst + 3);
        assertThat(sim.pools.get(sim.pool))
                .returns(WaitingOn.BACKEND, Pool::waitingOn)
                .returns(1, Pool::effectiveLimit);

        sim.runFor(55 * SECOND);
        assertThat(sim.batches.get(id).counts().succeeded()).isEqualTo(1_000 - atFirst - 3);
    }

    @Test
    void aBrokenBackendIsNoticedAcrossBatches() {
        Simulation sim = answering(8, _ -> 500);
        IntStream.range(0, 200).forEach(_ -> sim.submit(1, POST));

        sim.runFor(50 * SECOND);

        assertThat(sim.pools.get(sim.pool).unknown()).isBetween(30L, 40L);
    }

    @ParameterizedTest
    @CsvSource({"500, true", "403, false", "405, false", "301, false"})
    void aBrokenBackendSpoilsFewItemsAndIsSoonFoundMended(int status, boolean idempotent) {
        long mended = now() + 60 * SECOND;
        Simulation sim = answering(16, _ -> now() > mended ? 200 : status);
        String id = sim.submit(2_000, function(1, idempotent));

        sim.runFor(75 * SECOND);

        Batch batch = sim.batches.get(id);
        assertThat(batch.hasEnded()).isTrue();
        assertThat(batch.counts().unknown()).isZero();
        assertThat(batch.counts().failed()).isLessThan(idempotent ? 1 : 70);
    }

    @Test
    void resumingABatchProbesItsBrokenBackendAtOnce() {
        AtomicInteger status = new AtomicInteger(500);
        Simulation sim = answering(64, _ -> status.get());
        String id = sim.submit(500, POST);
        sim.runFor(5 * SECOND);
        assertThat(sim.batches.get(id).state()).isEqualTo(BatchState.PAUSED);

        status.set(200);
        sim.batches.resume(id);
        sim.wake();
        sim.runFor(2 * SECOND);

        assertThat(sim.batches.get(id).hasEnded()).isTrue();
    }

    @Test
    void scatteredFailuresSlowNothing() {
        Random random = new Random(1);
        Simulation sim = new Simulation(
                1,
                16,
                null,
                (_, _) -> random.nextInt(4) == 0
                        ? new Reaction(ANSWERS.judge(500, ""), 100 * MS)
                        : new Reaction(ANSWERS.judge(200, ""), 100 * MS));
        String id = sim.submit(1_600, POST);

        sim.runFor(10_500 * MS);

        assertThat(sim.batches.get(id).hasEnded()).isTrue();
    }

    @Test
    void retryAfterOutlastsACrashAndAMoveUntilThePoolIsResumed() {
        Outcome anHour = new Outcome.NotApplied(new Reply(429, null, false), "429", true, Duration.ofHours(1));
        AtomicInteger calls = new AtomicInteger();
        Simulation sim = new Simulation(
                1, 1, null, (_, _) -> new Reaction(calls.incrementAndGet() == 1 ? anHour : ANSWERS.judge(200, ""), MS));
        String id = sim.submit(3, POST);

        for (Runnable move : List.<Runnable>of(() -> {}, sim::crash, sim::handOver)) {
            move.run();
            sim.runFor(60 * SECOND);
            assertThat(sim.sent).hasSize(1);
            assertThat(sim.pools.get(sim.pool).closedUntil().getEpochSecond() - sim.began / SECOND)
                    .isBetween(3_600L, 3_601L);
        }
        assertThat(sim.pools.setPaused(sim.pool, false).closedUntil()).isNull();
        sim.wake();
        sim.runFor(SECOND);

        assertThat(sim.batches.get(id).state()).isEqualTo(BatchState.SUCCEEDED);
    }

    @Test
    void aNewRunnerGoesOnWhenRetryAfterRunsOut() {
        Outcome tenSeconds = new Outcome.NotApplied(new Reply(429, null, false), "429", true, Duration.ofSeconds(10));
        Simulation sim = new Simulation(
                1,
                1,
                null,
                (job, _) -> new Reaction(job.call().attempt() == 1 ? tenSeconds : ANSWERS.judge(200, ""), MS));
        String id = sim.submit(1, POST);
        sim.after(SECOND, sim::crash);

        sim.runFor(10_100 * MS);

        assertThat(sim.batches.get(id).state()).isEqualTo(BatchState.SUCCEEDED);
        assertThat(sim.sent.getLast().at() - sim.sent.getFirst().at()).isGreaterThan(10 * SECOND);
    }
}
