package io.sluice.pool;

import static io.sluice.pool.Simulation.COOLDOWN;
import static io.sluice.pool.Simulation.MS;
import static io.sluice.pool.Simulation.SECOND;
import static io.sluice.pool.Simulation.function;
import static io.sluice.pool.Simulation.now;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.function.Outcome;
import io.sluice.function.Reply;
import io.sluice.pool.Simulation.Reaction;
import io.sluice.pool.Simulation.Sent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class DispatchSimulationTest {
    private static final Outcome OK = new Outcome.Succeeded(status(200));
    private static final Outcome TOO_MANY = new Outcome.NotApplied(status(429), "429", true, Duration.ZERO);
    private static final Outcome BAD_REQUEST = new Outcome.Refused(status(400), "400");
    private static final Outcome SERVER_ERROR = new Outcome.MaybeApplied(status(500), "500", false, false);
    private static final Outcome UNAVAILABLE = new Outcome.MaybeApplied(status(503), "503", true, false);
    private static final Outcome LOST = new Outcome.MaybeApplied(Reply.NONE, "lost", true, true);
    private static final String IDEMPOTENT = function(1, true);

    private record Submitted(String id, int total, int concurrency, boolean idempotent) {}

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("seeds", 25));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void thePromisesHoldThroughCrashesHandOversAndLostCommits(long seed) {
        Random random = new Random(seed);
        int limit = 1 + random.nextInt(8);
        int perSecond = random.nextInt(3) == 0 ? 20 + random.nextInt(200) : 0;
        long slowest = random.nextBoolean() ? 10 * MS : 200 * MS;
        Simulation sim = new Simulation(seed, limit, perSecond == 0 ? null : perSecond + "/s", (_, _) -> {
            long time = 1 + random.nextLong(slowest);
            return switch (random.nextInt(25)) {
                case 0, 1 -> new Reaction(TOO_MANY, time);
                case 2 -> new Reaction(BAD_REQUEST, time);
                case 3 -> new Reaction(SERVER_ERROR, time);
                case 4 -> new Reaction(LOST, time / 2, time / 2 + COOLDOWN / 2);
                case 5 -> new Reaction(new Outcome.NeverSent("refused"), 1, 0);
                default -> new Reaction(OK, time);
            };
        });
        sim.lostCommits = 0.03;
        List<Submitted> submitted = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            sim.after(random.nextLong(2 * SECOND), () -> submitted.add(submitAny(sim, random)));
        }
        for (int i = 0; i < 2; i++) {
            sim.after(random.nextLong(3 * SECOND), sim::crash);
            sim.after(random.nextLong(3 * SECOND), sim::handOver);
        }

        sim.runToTheEnd();

        assertThat(sim.pools.get(sim.pool))
                .as("%s", sim.pools.get(sim.pool))
                .returns(0L, Pool::queued)
                .returns(0L, Pool::running);
        for (Sent call : sim.sent) {
            assertThat(call.open()).as("calls open in the pool").hasSizeLessThan(limit);
            String key = call.job().claim().lockKey();
            assertThat(call.open())
                    .noneMatch(other ->
                            key != null && key.equals(other.job().claim().lockKey()));
        }
        for (int i = 1; perSecond > 0 && i < sim.sent.size(); i++) {
            assertThat(sim.sent.get(i).at() - sim.sent.get(i - 1).at()).isGreaterThanOrEqualTo(SECOND / perSecond);
        }
        submitted.forEach(batch -> checkAgainstTheBackendsRecord(sim, batch));
    }

    private static Submitted submitAny(Simulation sim, Random random) {
        int total = 1 + random.nextInt(40);
        int concurrency = 1 + random.nextInt(8);
        int keys = random.nextBoolean() ? 0 : 1 + random.nextInt(5);
        boolean idempotent = random.nextBoolean();
        String function = function(1 + random.nextInt(2), idempotent);
        String id = sim.submit(
                total,
                concurrency,
                random.nextInt(2),
                function,
                _ -> keys == 0 ? null : sim.pool + random.nextInt(keys));
        return new Submitted(id, total, concurrency, idempotent);
    }

    private static void checkAgainstTheBackendsRecord(Simulation sim, Submitted batch) {
        List<Sent> calls = callsOf(sim, batch.id());
        calls.forEach(call -> assertThat(call.open().stream().filter(other -> isOf(other, batch.id())))
                .as("calls open in the batch")
                .hasSizeLessThan(batch.concurrency()));
        calls.stream()
                .filter(call -> call.job().claim().lockKey() != null)
                .collect(groupingBy(call -> call.job().claim().lockKey()))
                .values()
                .forEach(sameKey -> assertThat(sameKey.stream()
                                .map(call -> call.job().call().index())
                                .toList())
                        .isSorted());

        Map<Integer, List<Sent>> byIndex =
                calls.stream().collect(groupingBy(call -> call.job().call().index()));
        List<Item> items = sim.batches.items(batch.id(), Set.of(), null, 1_000).entries();
        assertThat(items).hasSize(batch.total());
        for (Item item : items) {
            List<Outcome> applied = byIndex.getOrDefault(item.index(), List.of()).stream()
                    .map(call -> call.reaction().outcome())
                    .filter(outcome -> outcome instanceof Outcome.Succeeded || outcome instanceof Outcome.MaybeApplied)
                    .toList();
            assertThat(applied).hasSizeLessThanOrEqualTo(batch.idempotent() ? 5 : 1);
            switch (item.state()) {
                case SUCCEEDED -> assertThat(applied).contains(OK);
                case FAILED -> assertThat(applied).isEmpty();
                default -> assertThat(item.state()).isEqualTo(ItemState.UNKNOWN);
            }
        }
        assertThat(sim.batches.get(batch.id()).counts())
                .isEqualTo(new Batch.Counts(
                        0,
                        0,
                        count(items, ItemState.SUCCEEDED),
                        count(items, ItemState.FAILED),
                        count(items, ItemState.UNKNOWN),
                        0));
    }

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

        assertThat(sim.sent.subList(before, before + 10)).allMatch(call -> isOf(call, urgent));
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
        return sim.sent.stream().filter(call -> isOf(call, batch)).toList();
    }

    private static boolean isOf(Sent call, String batch) {
        return call.job().call().batch().equals(batch);
    }

    private static int count(List<Item> items, ItemState state) {
        return (int) items.stream().filter(item -> item.state() == state).count();
    }

    private static Reply status(int status) {
        return new Reply(status, null, false);
    }
}
