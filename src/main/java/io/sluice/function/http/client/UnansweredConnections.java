package io.sluice.function.http.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * The new connections to one backend that it has yet to answer. All times are {@link System#nanoTime} values.
 *
 * <p>A backend with a worker for each connection turns to the next only when one closes. Were its few connections reused
 * for ever, the calls on the others would time out unread, and be in doubt. So when a new connection is passed over, one
 * that is being served gives way, and so does each of those that were waiting, once it has had its answer.
 */
final class UnansweredConnections {
    static final long OVERDUE = MILLISECONDS.toNanos(250);

    private final Queue<Long> waitingSince = new ConcurrentLinkedQueue<>();
    private volatile long gaveWayAt;

    UnansweredConnections(long now) {
        gaveWayAt = now;
    }

    void join(long since) {
        waitingSince.add(since);
    }

    void leave(long since) {
        waitingSince.remove(since);
    }

    boolean isEmpty() {
        return waitingSince.isEmpty();
    }

    /**
     * Whether a connection that is free should close to make room. A call that merely hangs looks the same, so that is
     * asked only a few times a second.
     *
     * @param servedAt when its latest call began, or now if it is lying idle
     */
    boolean asksForRoom(long servedAt, long now) {
        Long oldest = waitingSince.peek();
        if (oldest == null || servedAt - oldest < OVERDUE || now - gaveWayAt < OVERDUE) {
            return false;
        }
        gaveWayAt = now;
        return true;
    }

    /** Whether a new connection was among those that room was made for, and should now pass it on. */
    boolean wasLetIn(long since) {
        return gaveWayAt - since >= OVERDUE && !isEmpty();
    }
}
