package io.sluice.dispatch;

import static io.sluice.dispatch.Simulation.MS;
import static io.sluice.dispatch.Simulation.SECOND;
import static io.sluice.dispatch.Simulation.now;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.common.Caller;
import io.sluice.function.http.Answers;
import io.sluice.queue.Batch;
import io.sluice.queue.BatchState;
import io.sluice.queue.Item;
import io.sluice.queue.ItemState;
import io.sluice.queue.Precondition;
import io.sluice.queue.Resolution;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/** Random batches, faults and operator's actions in one {@link Simulation}, checked against the bank's own record. */
final class SimulatedNight {
    static final String RULES = """
            {"successWhen": {"path": "/status", "in": ["SETTLED"]}, "failedWhen": {"path": "/status", "in": ["REJECTED"]}}""";

    /** In a pool without a function, an expired permit's slot cools down for 10 s. */
    static final long WITHIN_THE_COOLDOWN = 9_999 * MS;

    private static final int HIGHEST_LIMIT = 8;
    static final long NIGHT = 4 * SECOND;

    private final Random random;
    private final SimulatedBank bank;
    private final Simulation sim;
    private final int perSecond;
    private final List<SubmittedBatch> submitted = new ArrayList<>();

    /** The limit from each time on. It is 0 while the pool is paused. */
    private final NavigableMap<Long, Integer> limits = new TreeMap<>();

    private final Set<Long> caughtInACrash = new HashSet<>();
    private SimulatedBudget budget;

    /** {@code rules} are the fields of an HTTP function by which the bank's answers are judged. */
    SimulatedNight(long seed, String rules) {
        random = new Random(seed);
        int limit = 1 + random.nextInt(HIGHEST_LIMIT);
        perSecond = random.nextInt(3) == 0 ? 20 + random.nextInt(200) : 0;
        bank = new SimulatedBank(
                random, new Answers(rules), List.of(MS, 10 * MS, 200 * MS).get(random.nextInt(3)));
        sim = new Simulation(seed, limit, perSecond == 0 ? null : perSecond + "/s", bank);
        sim.lostCommits = 0.03;
        limits.put(now(), limit);
    }

    SimulatedNight withBudget(long holdersWorkOnFor) {
        budget = new SimulatedBudget(sim, random, limits.firstEntry().getValue(), holdersWorkOnFor);
        return this;
    }

    void runAndCheck() {
        submit();
        atRandom(4, this::submit);
        atRandom(2, this::submitSharingKeys);
        atRandom(2, () -> lose(sim::crash));
        atRandom(1, () -> lose(() -> sim.cutOff(random.nextLong(1, SECOND))));
        atRandom(2, sim::handOver);
        atRandom(1, () -> bank.findNothingFor(SECOND));
        atRandom(2, () -> changePool(1 + random.nextInt(HIGHEST_LIMIT), random.nextInt(3) == 0));
        atRandom(10, () -> operate(submitted.get(random.nextInt(submitted.size()))));
        sim.runToTheEnd();

        changePool(HIGHEST_LIMIT, false);
        for (SubmittedBatch batch : submitted) {
            resume(batch);
            do {
                sim.wake();
                sim.runToTheEnd();
            } while (resolve(batch));
        }

        NightAudit audit = new NightAudit(sim, bank, submitted);
        audit.checkThePool(limits, perSecond);
        if (budget != null) {
            budget.check(limits, perSecond);
        }
        submitted.forEach(audit::checkTheCalls);
        submitted.forEach(audit::checkTheItems);
    }

    private void atRandom(int times, Runnable action) {
        for (int i = 0; i < times; i++) {
            sim.after(random.nextLong(NIGHT), () -> {
                action.run();
                sim.wake();
            });
        }
    }

    private void submit() {
        SubmittedBatch batch = new SubmittedBatch();
        batch.total = 1 + random.nextInt(40);
        batch.concurrency = 1 + random.nextInt(8);
        batch.caps.put(now(), batch.concurrency);
        int keys = random.nextBoolean() ? 0 : 1 + random.nextInt(random.nextBoolean() ? 5 : 40);
        batch.id = sim.submit(
                batch.total,
                batch.concurrency,
                random.nextInt(2),
                random.nextBoolean()
                        ? Simulation.function(1 + random.nextInt(2), random.nextBoolean())
                        : Simulation.confirmingFunction(1 + random.nextInt(2), random.nextBoolean()),
                _ -> keys == 0 ? null : sim.pool + random.nextInt(keys));
        submitted.add(batch);
    }

    /** Its keys are those of the other batches. */
    private void submitSharingKeys() {
        SubmittedBatch batch = new SubmittedBatch();
        batch.total = 1 + random.nextInt(40);
        batch.concurrency = HIGHEST_LIMIT;
        batch.caps.put(now(), batch.concurrency);
        batch.lockHolders = 1 + random.nextInt(4);
        batch.expiresAt = (now() / MS + random.nextLong(100, random.nextBoolean() ? 4_000 : 3_600_000)) * MS;
        batch.id = sim.submitJson("""
                "items": %s, "function": %s, "lockKey": "%s{item}", "lockHolders": %d, "expiresAt": "%s"
                """.formatted(
                random.ints(batch.total, 0, 1 + random.nextInt(2)).boxed().toList(),
                random.nextBoolean()
                        ? Simulation.function(1, random.nextBoolean())
                        : Simulation.confirmingFunction(1, random.nextBoolean()),
                sim.pool,
                batch.lockHolders,
                Instant.ofEpochMilli(batch.expiresAt / MS)));
        submitted.add(batch);
    }

    private void lose(Runnable fault) {
        List<Long> claimed = sim.claimedItems();
        int highest = limits.values().stream().max(Integer::compare).orElseThrow();
        assertThat(claimed).as("items that a crash puts in doubt").hasSizeLessThanOrEqualTo(2 * highest);
        caughtInACrash.addAll(claimed);
        fault.run();
    }

    private void changePool(int limit, boolean paused) {
        if (budget == null) {
            sim.patch("\"limit\": " + limit);
        } else {
            budget.setLimit(limit);
        }
        sim.pools.setPaused(sim.pool, paused);
        limits.put(now(), paused ? 0 : limit);
    }

    private void operate(SubmittedBatch batch) {
        Batch seen = sim.batches.get(batch.id);
        boolean mayRequeue = seen.state() != BatchState.CANCELLED || seen.hasEnded();
        switch (random.nextInt(10)) {
            case 0 -> {
                sim.batches.pause(batch.id);
                batch.caps.put(now(), 0);
            }
            case 1 -> resume(batch);
            case 2 -> {
                sim.batches.cancel(batch.id, Caller.UNRESTRICTED);
                batch.caps.put(now(), 0);
            }
            case 3, 4 -> {
                if (mayRequeue && now() < batch.expiresAt) {
                    batch.retriedOutOfTurn = true;
                    noteCap(batch, Retries.retry(sim, batch.id, ItemState.FAILED, ItemState.CANCELLED));
                }
            }
            case 5, 6 ->
                sim.batches.cancel(
                        batch.id,
                        random.ints(4, 0, batch.total)
                                .distinct()
                                .sorted()
                                .boxed()
                                .toList(),
                        Caller.UNRESTRICTED);
            default -> {
                if (mayRequeue) {
                    resolve(batch);
                }
            }
        }
    }

    private void resume(SubmittedBatch batch) {
        noteCap(batch, sim.batches.resume(batch.id));
    }

    private void noteCap(SubmittedBatch batch, Batch shown) {
        boolean stopped = shown.state() == BatchState.CANCELLED || "Paused on request.".equals(shown.pausedReason());
        batch.caps.put(now(), stopped ? 0 : batch.concurrency);
    }

    /** Asks the bank about each item in doubt, as a person would. Returns whether there was any. */
    private boolean resolve(SubmittedBatch batch) {
        List<Item> unknown = sim.batches
                .items(batch.id, Set.of(ItemState.UNKNOWN, ItemState.CONFIRMING), null, 1_000)
                .entries();
        for (Item item : unknown) {
            long id = batch.item(item.index());
            assertThat(bank.leftInDoubt(id) || caughtInACrash.contains(id))
                    .as("a reason for %s to be unknown", item)
                    .isTrue();
            boolean paid = bank.timesPaid(id) > 0;
            ItemState state = paid ? ItemState.SUCCEEDED : ItemState.FAILED;
            noteCap(
                    batch,
                    sim.batches.resolve(
                            batch.id,
                            new Resolution(
                                    List.of(item.index()),
                                    ItemState.UNKNOWN,
                                    state,
                                    null,
                                    !paid && now() < batch.expiresAt),
                            Precondition.NONE,
                            null,
                            Caller.UNRESTRICTED));
        }
        return !unknown.isEmpty();
    }
}
