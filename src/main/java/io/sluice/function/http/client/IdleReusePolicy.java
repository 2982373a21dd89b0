package io.sluice.function.http.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.sluice.common.Backoff;
import java.time.Duration;

/**
 * Decides whether an idle connection may be reused, from how long the backend has been seen to keep one open. All times
 * are {@link System#nanoTime} values.
 *
 * <p>If the backend closes an idle connection just as a request leaves, it looks as if it had read the request and hung
 * up, and the item becomes unknown. No check before sending can rule that out. So every call gets a new connection
 * until one has been left idle as a trial and has stayed open. From then on a connection is reused only if it has been
 * idle for less than half of the longest time seen.
 */
final class IdleReusePolicy {
    static final long TRIAL = MILLISECONDS.toNanos(250);

    private static final Backoff BETWEEN_TRIALS = new Backoff(Duration.ofSeconds(1), 4, Duration.ofMinutes(10));
    private static final long MEMORY = MINUTES.toNanos(1);

    private volatile long proven;
    private volatile long lastSeen;
    private long provenAt;
    private boolean onTrial;
    private long nextTrial;
    private int failures;

    IdleReusePolicy(long now) {
        nextTrial = now;
    }

    boolean allows(long idle) {
        return idle < proven / 2;
    }

    /** Whether connections may be kept for reuse. This lapses after a long silence, as the server may have changed. */
    boolean isProven(long now) {
        if (proven > 0 && now - lastSeen > MEMORY) {
            proven = 0;
        }
        return proven > 0;
    }

    synchronized boolean wantsTrial(long now) {
        return !onTrial && now - nextTrial >= 0;
    }

    synchronized boolean beginTrial(long now) {
        boolean begins = wantsTrial(now);
        onTrial |= begins;
        return begins;
    }

    synchronized void endTrial(boolean open, long now) {
        onTrial = false;
        if (open) {
            lastSeen = now;
            provenAt = now;
            proven = TRIAL;
        } else {
            penalize(now);
        }
    }

    /**
     * Records whether a connection was still open after that idle time. A close counts against the backend only if the
     * connection was young enough to be reused.
     */
    void saw(boolean open, long idle, long now) {
        if (open) {
            lastSeen = now;
            if (idle > proven) {
                extend(idle);
            }
        } else if (allows(idle)) {
            revoke(now);
        }
    }

    private synchronized void extend(long idle) {
        if (proven > 0) {
            proven = Math.max(proven, idle);
        }
    }

    /**
     * Stops reuse, because the backend dropped a connection that was thought safe. Each drop delays the next trial for
     * longer, unless reuse had worked for a while: then it was probably just a restart.
     */
    synchronized void revoke(long now) {
        if (proven > 0) {
            proven = 0;
            if (now - provenAt > MEMORY) {
                failures = 0;
            }
            penalize(now);
        }
    }

    private void penalize(long now) {
        nextTrial = now + BETWEEN_TRIALS.after(++failures).toNanos();
    }
}
