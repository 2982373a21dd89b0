package io.sluice.web.tomcat;

import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Limits how many requests are served at once, since each has about 100 KB of buffers. The others wait in order. A few
 * extra permits are only for urgent requests, which so get in even when ordinary ones hold all of theirs.
 */
public final class RequestPermits {
    /** At about 100 KB each, ordinary requests can then take a fifth of the heap. */
    private static final int HEAP_A_REQUEST = 512 * 1024;

    /** How many ordinary requests are served at once. */
    public static final int COUNT = Math.clamp(Runtime.getRuntime().maxMemory() / HEAP_A_REQUEST, 64, 100_000);

    private final int ordinary;
    private final Queue<Waiting> waiting =
            new PriorityQueue<>(Comparator.comparing(Waiting::urgency).thenComparingLong(Waiting::arrival));
    private long arrivals;
    private int taken;

    private record Waiting(Urgency urgency, long arrival, CompletableFuture<Void> permit) {}

    enum Urgency {
        /** Work that never waits for the store, such as a health probe. */
        INSTANT,
        /** A lease's renewal or release. These hang when the store does, so they must leave some permits for probes. */
        LEASE,
        ORDINARY
    }

    RequestPermits(int ordinary) {
        this.ordinary = ordinary;
    }

    /** Takes an ordinary permit if one is free, which spares finding out how urgent the request is. */
    synchronized boolean tryTake() {
        return takeIfFree(Urgency.ORDINARY);
    }

    synchronized boolean isOneFree() {
        return taken < ordinary;
    }

    /** Completes once the permit is taken. */
    synchronized CompletableFuture<Void> take(Urgency urgency) {
        if (takeIfFree(urgency)) {
            return CompletableFuture.completedFuture(null);
        }
        CompletableFuture<Void> permit = new CompletableFuture<>();
        waiting.add(new Waiting(urgency, arrivals++, permit));
        return permit;
    }

    void giveBack() {
        CompletableFuture<Void> next = passOn();
        if (next != null) {
            next.complete(null);
        }
    }

    private synchronized @Nullable CompletableFuture<Void> passOn() {
        taken--;
        return !waiting.isEmpty() && takeIfFree(waiting.element().urgency())
                ? waiting.remove().permit()
                : null;
    }

    private boolean takeIfFree(Urgency urgency) {
        int reserve = switch (urgency) {
            case INSTANT -> ordinary / 8 + ordinary / 16;
            case LEASE -> ordinary / 8;
            case ORDINARY -> 0;
        };
        if (taken >= ordinary + reserve) {
            return false;
        }
        taken++;
        return true;
    }
}
