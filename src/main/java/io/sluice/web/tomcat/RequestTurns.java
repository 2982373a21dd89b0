package io.sluice.web.tomcat;

import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Limits how many requests are served at once, since each has about 100 KB of buffers. The rest wait in order. A few
 * more turns are kept for urgent requests, so that those get in while ordinary ones are stuck in all of theirs.
 */
public final class RequestTurns {
    /** So the ordinary turns get about a fifth of the heap. */
    private static final int HEAP_A_REQUEST = 512 * 1024;

    /** How many ordinary requests are served at once. */
    public static final int COUNT = Math.clamp(Runtime.getRuntime().maxMemory() / HEAP_A_REQUEST, 64, 100_000);

    private static final Urgency[] MOST_URGENT_FIRST = Urgency.values();

    private final int ordinaryTurns;
    private final Map<Urgency, Queue<CompletableFuture<Void>>> waiting = new EnumMap<>(Urgency.class);
    private int taken;

    enum Urgency {
        /** Work that never waits for the store, such as a health probe. */
        INSTANT,
        /** A renewal or a release. These hang when the store does, so they cannot have the last turns. */
        LEASE,
        ORDINARY
    }

    RequestTurns(int ordinaryTurns) {
        this.ordinaryTurns = ordinaryTurns;
        for (Urgency urgency : MOST_URGENT_FIRST) {
            waiting.put(urgency, new ArrayDeque<>());
        }
    }

    /** Takes a turn if there is one that any request could have. */
    synchronized boolean tryTake() {
        return takeIfFree(Urgency.ORDINARY);
    }

    /** Completes once the turn is taken. */
    synchronized CompletableFuture<Void> take(Urgency urgency) {
        if (takeIfFree(urgency)) {
            return CompletableFuture.completedFuture(null);
        }
        CompletableFuture<Void> turn = new CompletableFuture<>();
        line(urgency).add(turn);
        return turn;
    }

    void giveBack() {
        CompletableFuture<Void> next = passOn();
        if (next != null) {
            next.complete(null);
        }
    }

    private synchronized @Nullable CompletableFuture<Void> passOn() {
        taken--;
        for (Urgency urgency : MOST_URGENT_FIRST) {
            if (!line(urgency).isEmpty() && takeIfFree(urgency)) {
                return line(urgency).remove();
            }
        }
        return null;
    }

    private boolean takeIfFree(Urgency urgency) {
        int reserve = switch (urgency) {
            case INSTANT -> ordinaryTurns / 8 + ordinaryTurns / 16;
            case LEASE -> ordinaryTurns / 8;
            case ORDINARY -> 0;
        };
        if (taken >= ordinaryTurns + reserve) {
            return false;
        }
        taken++;
        return true;
    }

    private Queue<CompletableFuture<Void>> line(Urgency urgency) {
        return Objects.requireNonNull(waiting.get(urgency));
    }
}
