package io.sluice.faults;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;

/** What the clients and the backend saw. They share one JVM, so all times are its {@link System#nanoTime()}. */
final class History {
    final Queue<Call> calls = new ConcurrentLinkedQueue<>();
    final Queue<Online> online = new ConcurrentLinkedQueue<>();
    final Queue<Budget> budgets = new ConcurrentLinkedQueue<>();
    final Queue<Batch> accepted = new ConcurrentLinkedQueue<>();
    final Queue<Grant> grants = new ConcurrentLinkedQueue<>();
    final Queue<Probe> probes = new ConcurrentLinkedQueue<>();

    /** The fences of locks that were granted for longer than the run, and never released. */
    final Map<String, Long> kept = new ConcurrentHashMap<>();

    /** Read from Sluice when all is over: the fences of the locks held, and each batch's item states by its name. */
    final Map<String, Long> heldAtEnd = new ConcurrentHashMap<>();

    final Map<String, List<String>> statesAtEnd = new ConcurrentHashMap<>();

    /** {@code name} is the client's own, and its Idempotency-Key. {@code limit} is what its pool leaves to batches. */
    record Batch(String name, String pool, int limit, int concurrency, boolean idempotent, int size) {}

    record Item(Batch batch, int index) {
        @Override
        public String toString() {
            return batch.name() + "[" + index + "]";
        }
    }

    record Call(Item item, int replica, long began, long ended, boolean applied) implements Work {}

    /** A call that a client made itself, under a permit. */
    record Online(String pool, long began, long ended) implements Work {}

    /** One write to one replica. The status is 0 if there was no answer. */
    record Probe(int replica, long asked, Duration took, int status) {}

    Map<Item, Long> timesApplied() {
        return calls.stream().filter(Call::applied).collect(Collectors.groupingBy(Call::item, Collectors.counting()));
    }

    long itemsThatEnded(String state) {
        return statesAtEnd.values().stream()
                .flatMap(List::stream)
                .filter(state::equals)
                .count();
    }

    /** The longest that any pool went without a call, in a silence that ended between those times. */
    Duration longestSilence(long from, long to) {
        long longest = 0;
        for (List<Call> ofPool : calls.stream()
                .collect(Collectors.groupingBy(call -> call.item().batch().pool()))
                .values()) {
            long last = from;
            for (long began : ofPool.stream().mapToLong(Call::began).sorted().toArray()) {
                if (began > from && began <= to) {
                    longest = Math.max(longest, began - last);
                    last = began;
                }
            }
        }
        return Duration.ofNanos(longest);
    }
}
