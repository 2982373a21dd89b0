package io.sluice.client;

import java.util.concurrent.TimeUnit;

/**
 * Decides whether calls to one replica may go in groups. A proxy on the way may pass on only /locks, and without this,
 * locks would work until the client gets busy.
 *
 * <p>Some proxies refuse a path with 503 or by hanging up, which looks like an outage. So after such a failure calls go
 * alone until Sluice answers one. If the same then happens again, it is the path that fails.
 *
 * <p>Any thread may use it. Times are of {@link System#nanoTime}.
 */
final class GroupPolicy {
    private static final long PAUSE = TimeUnit.MINUTES.toNanos(1);

    private volatile long pausedUntil;
    private volatile boolean awaitsLoneAnswer;

    /** Whether, since the last group that got through, one has failed and a lone call has then been answered. */
    private volatile boolean pathIsSuspect;

    GroupPolicy(long now) {
        pausedUntil = now;
    }

    boolean allowsGroups(long now) {
        return !awaitsLoneAnswer && now - pausedUntil >= 0;
    }

    void groupAnswered() {
        pathIsSuspect = false;
    }

    void groupRefused(long now) {
        pausedUntil = now + PAUSE;
    }

    /** It got no answer from Sluice, as in an outage. */
    void groupFailed() {
        awaitsLoneAnswer = true;
    }

    synchronized void loneCallAnswered(long now) {
        if (awaitsLoneAnswer) {
            if (pathIsSuspect) {
                groupRefused(now);
            }
            pathIsSuspect = true;
            awaitsLoneAnswer = false;
        }
    }
}
