package io.sluice.faults.soak;

import io.sluice.faults.Finding;
import io.sluice.faults.Grant;
import io.sluice.faults.Timing;
import io.sluice.faults.Work;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** What the bank, the clients and the operators saw. They share one JVM, so all times are its nanoTime. */
final class Ledger {
    final List<PoolPlan> pools;
    final Map<String, Cap> limits = new ConcurrentHashMap<>();

    /** For each pool: 0 while it is paused. */
    final Map<String, Cap> pauses = new ConcurrentHashMap<>();

    final Queue<Call> calls = new ConcurrentLinkedQueue<>();
    final Queue<Permit> permits = new ConcurrentLinkedQueue<>();

    /** By name: every upload that was sent, and those that Sluice refused at their only try. */
    final Map<String, Upload> uploads = new ConcurrentHashMap<>();

    final Set<String> refused = ConcurrentHashMap.newKeySet();

    /** By id: each batch that Sluice said it had, and how it ended, read at the end or just before its deletion. */
    final Map<String, Batch> batches = new ConcurrentHashMap<>();

    final Map<String, Ending> endings = new ConcurrentHashMap<>();
    final Queue<Callback> callbacks = new ConcurrentLinkedQueue<>();
    final Queue<Resolved> resolved = new ConcurrentLinkedQueue<>();

    final Queue<Grant> grants = new ConcurrentLinkedQueue<>();
    final Queue<Sighting> sightings = new ConcurrentLinkedQueue<>();

    /** By fence: when an operator first asked to force it, and when Sluice said that it holds nothing any more. */
    final Map<Long, Long> forced = new ConcurrentHashMap<>();

    final Map<Long, Long> released = new ConcurrentHashMap<>();

    /** By fence: when Sluice said that a lease was lost, though it had time left. */
    final Map<Long, Long> lostEarly = new ConcurrentHashMap<>();

    /** Answers that the manual rules out, processes that ended by themselves, and work that never settled. */
    final Queue<Finding> surprises = new ConcurrentLinkedQueue<>();

    /** Every request, and its answer. */
    final Queue<Line> journal = new ConcurrentLinkedQueue<>();

    /** {@code item} is null for an inquiry or a probe. */
    record Call(String pool, int replica, Item item, String result, boolean paid, long began, long ended)
            implements Work {
        @Override
        public String toString() {
            return "bank: %s from replica %d for pool %s, until %s: %s"
                    .formatted(item == null ? "question" : item, replica, pool, Timing.onTheClock(ended), result);
        }
    }

    /** {@code fence} is 0 without a lockKey. */
    record Item(String batch, int index, String reference, String account, long fence) {}

    /** The time for which a client used a permit. */
    record Permit(String pool, String lease, long asked, long began, long ended) implements Work {
        @Override
        public String toString() {
            return "permit %s of pool %s, used until %s".formatted(lease, pool, Timing.onTheClock(ended));
        }
    }

    /** What its operator has done to a batch. */
    static final class Batch {
        final String id;
        final Upload upload;

        /** Its concurrency, and 0 while it is paused or cancelled. */
        final Cap cap;

        /** From the first retry on, a key's items may run out of their order. */
        volatile long retriedAt = Long.MAX_VALUE;

        volatile boolean cancelled;
        volatile boolean deleted;

        Batch(String id, Upload upload) {
            this.id = id;
            this.upload = upload;
            cap = new Cap(upload.terms().concurrency());
        }

        String path() {
            return "/batches/" + id;
        }
    }

    record Ending(Map<String, Integer> counts, List<EndedItem> items) {}

    record EndedItem(String reference, String state) {}

    record Callback(String batch, int succeeded, int unknown) {}

    /** An operator's word on an item in doubt, which Sluice accepted. */
    record Resolved(String reference, boolean paid, long at) {}

    /** The holders of a key, as Sluice showed them at some moment between those times. */
    record Sighting(String key, Set<Long> fences, long asked, long answered) {}

    record Line(long at, String text) {}

    Ledger(List<PoolPlan> pools) {
        this.pools = pools;
        for (PoolPlan pool : pools) {
            limits.put(pool.name(), new Cap(pool.budget().limit()));
            pauses.put(pool.name(), new Cap(Integer.MAX_VALUE));
        }
    }

    void surprise(String text, String... clues) {
        surprises.add(new Finding(text, System.nanoTime(), clues));
    }
}
