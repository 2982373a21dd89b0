package io.sluice.function.http.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * The new connections to one backend that it has yet to answer. All times are {@link System#nanoTime} values.
 *
 * <p>Some backends give each connection a worker, and serve a further connection only when one closes. If the served
 * connections were reused for ever, calls on the others would time out unread and become unknown. So when a new
 * connection has waited too long, a served one is closed. Each that was waiting is then closed after its first answer,
 * which frees the worker for the next.
 */
final class UnansweredConnections {
    static final long OVERDUE = MILLISECONDS.toNanos(250);

    /** How many have been waiting since each time. There may be thousands, and they leave in any order. */
    private final NavigableMap<Long, Integer> waitingSince = new ConcurrentSkipListMap<>();

    private volatile long madeRoomAt;

    UnansweredConnections(long now) {
        madeRoomAt = now;
    }

    void join(long since) {
        waitingSince.merge(since, 1, Integer::sum);
    }

    void leave(long since) {
        waitingSince.computeIfPresent(since, (_, count) -> count == 1 ? null : count - 1);
    }

    boolean isEmpty() {
        return waitingSince.isEmpty();
    }

    /**
     * Whether a connection that has no call should be closed, so that the backend turns to a waiting one. A call that
     * is merely slow looks just like one that waits, so this says yes only a few times a second.
     *
     * @param servedAt when the connection's latest call began, or now if it is idle
     */
    boolean shouldMakeRoom(long servedAt, long now) {
        Map.Entry<Long, Integer> oldest = waitingSince.firstEntry();
        if (oldest == null || servedAt - oldest.getKey() < OVERDUE || now - madeRoomAt < OVERDUE) {
            return false;
        }
        madeRoomAt = now;
        return true;
    }

    /** Whether a connection was waiting when another was closed for it, and should now be closed for the next. */
    boolean wasLetIn(long since) {
        return madeRoomAt - since >= OVERDUE && !isEmpty();
    }
}
