package io.sluice.dispatch;

import static io.sluice.dispatch.Simulation.MS;
import static io.sluice.dispatch.Simulation.SECOND;
import static io.sluice.dispatch.Simulation.function;
import static io.sluice.dispatch.Simulation.now;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.dispatch.Simulation.Reaction;
import io.sluice.dispatch.Simulation.Sent;
import io.sluice.function.Outcome;
import io.sluice.function.Reply;
import io.sluice.queue.Batch;
import io.sluice.queue.BatchState;
import io.sluice.queue.Pool;
import io.sluice.queue.WaitingOn;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DispatchSimulationTest {
    private static final Outcome OK = new Outcome.Succeeded(status(200));
    private static final Outcome TOO_MANY = new Outcome.NotApplied(status(429), "429", true, Duration.ZERO);

    private static final Outcome UNAVAILABLE = new Outcome.MaybeApplied(status(503), "503", true, false);

    private static final String IDEMPOTENT = function(1, true);

    @Test
    void equalBatchesTakeTurnsAndAHigherPriorityGoesFirst() {
        Simulation sim = new Simulation(1, 4, null, (_, _) -> new Reaction(OK, 100 * MS));
        String first = sim.submit(1_000, IDEMPOTENT);
        String second = sim.submit(1_000, IDEMPOTENT);
        sim.runFor(SECOND + 50 * MS);
        assertThat(callsOf(sim, first).size() - callsOf(sim, second).size()).isBetween(-4, 4);

        int before = sim.sent.size();
        String urgent = sim.submit(10, null, 1, IDEMPOTENT, _ -> null);
        sim.runFor(SECOND);

        assertThat(sim.sent.subList(before, before + 10)).allMatch(call -> call.isOf(urgent));
    }

    @Test
    void oneItemBatchesStartInOrderOfArrivalEvenWhenClaimsAreGivenBack() {
        Simulation sim = new Simulation(1, 3, null, (_, _) -> new Reaction(OK, 5 * MS));
        List<String> ids =
                IntStream.range(0, 100).mapToObj(_ -> sim.submit(1, IDEMPOTENT)).toList();
        sim.after(50 * MS, sim::handOver);

        sim.runToTheEnd();

        assertThat(sim.sent.stream().map(call -> call.job().call().batch())).containsExactlyElementsOf(ids);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 64})
    void aMinutesOutageCostsAFewProbesAndNoItem(int cap) {
        Random random = new Random(1);
        long from = now() + SECOND;
        long to = from + 60 * SECOND;
        Simulation sim = new Simulation(
                1,
                cap,
                null,
                (_, _) -> now() >= from && now() < to
                        ? new Reaction(UNAVAILABLE, MS)
                        : new Reaction(OK, random.nextLong(250 * MS, 750 * MS)));
        String id = sim.submit(5_000, IDEMPOTENT);

        sim.runFor(30 * SECOND);
        assertThat(sim.pools.get(sim.pool))
                .returns(1, Pool::effectiveLimit)
                .returns(WaitingOn.BACKEND, Pool::waitingOn);
        sim.runFor(46 * SECOND);

        assertThat(sim.sent.stream().filter(call -> call.at() >= from && call.at() < to))
                .hasSizeLessThanOrEqualTo(cap + 30);
        assertThat(sim.sent).anyMatch(call -> call.at() > to && call.open().size() == cap - 1);
        assertThat(sim.batches.get(id).counts())
                .returns(0, Batch.Counts::failed)
                .returns(0, Batch.Counts::unknown);
    }

    @Test
    void retryAfterHoldsBackEveryItemForThatBackendAndNoOther() {
        Outcome comeBack = new Outcome.NotApplied(status(429), "429", true, Duration.ofSeconds(7));
        Simulation sim = new Simulation(
                1,
                8,
                null,
                (job, _) -> job.backend().endsWith(":1")
                                && job.call().index() == 20
                                && job.call().attempt() == 1
                        ? new Reaction(comeBack, 10 * MS)
                        : new Reaction(OK, 100 * MS));
        String held = sim.submit(100, IDEMPOTENT);
        String other = sim.submit(100, function(2, true));

        sim.runToTheEnd();

        long asked = 10 * MS
                + sim.sent.stream()
                        .filter(call -> call.reaction().outcome().equals(comeBack))
                        .findFirst()
                        .orElseThrow()
                        .at();
        assertThat(callsOf(sim, held))
                .hasSize(101)
                .noneMatch(call -> call.at() > asked && call.at() < asked + 7 * SECOND);
        assertThat(callsOf(sim, other)).hasSize(100).allMatch(call -> call.at() < asked + 3 * SECOND);
    }

    @Test
    void aBackendThatRefusesEveryItemTwiceIsNotTakenForDeadForLong() {
        Simulation sim = new Simulation(
                1, 4, "20/s", (job, _) -> new Reaction(job.call().attempt() <= 2 ? TOO_MANY : OK, 5 * MS));
        String id = sim.submit(40, IDEMPOTENT);

        sim.runFor(25 * SECOND);

        assertThat(sim.batches.get(id).counts().succeeded()).isEqualTo(40);
    }

    @Test
    void anItemGoesAsSoonAsAnotherBatchLetsGoOfItsKey() {
        Simulation sim = new Simulation(1, 8, null, (_, _) -> new Reaction(OK, 100 * MS));
        IntStream.range(0, 10).forEach(_ -> sim.submit(1, null, 0, IDEMPOTENT, _ -> sim.pool));

        sim.runFor(1_100 * MS);

        assertThat(sim.sent).hasSize(10).allMatch(call -> call.open().isEmpty());
    }

    @Test
    void anItemGoesAsSoonAsAnOutsideHolderLetsGoOfItsKey() {
        Simulation sim = new Simulation(1, 8, null, (_, _) -> new Reaction(OK, 100 * MS));
        String lease = sim.api.post("/locks/" + sim.pool).expect(201).text("/lease");
        sim.submit(1, null, 0, IDEMPOTENT, _ -> sim.pool);
        sim.runFor(SECOND);
        assertThat(sim.sent).isEmpty();

        sim.api.with("Lease-Id", lease).delete("/locks/" + sim.pool).expect(204);
        sim.wake();
        sim.runFor(10 * MS);

        assertThat(sim.sent).hasSize(1);
    }

    @Test
    void manyBatchesForADeadBackendDoNotHideOneForAHealthyBackend() {
        Simulation sim = new Simulation(
                1,
                4,
                null,
                (job, _) -> job.backend().endsWith(":1")
                        ? new Reaction(new Outcome.NeverSent("refused"), MS)
                        : new Reaction(OK, 100 * MS));
        IntStream.range(0, 300).forEach(_ -> sim.submit(1, IDEMPOTENT));
        String healthy = sim.submit(20, function(2, true));

        sim.runFor(2 * SECOND);

        assertThat(sim.batches.get(healthy).state()).isEqualTo(BatchState.SUCCEEDED);
    }

    private static List<Sent> callsOf(Simulation sim, String batch) {
        return sim.sent.stream().filter(call -> call.isOf(batch)).toList();
    }

    private static Reply status(int status) {
        return new Reply(status, null, false);
    }
}
