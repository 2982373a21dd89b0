package io.sluice.function.http.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.sluice.common.Backoff;
import java.time.Duration;

/**
 * How long a backend has been seen to leave an idle connection open. All times are {@link System#nanoTime} values.
 *
 * <p>A close that crosses a request on the wire looks just like a backend that read the request and hung up, and no
 * check before sending can rule it out. So reuse has to be earned: every call gets a new connection until one has been
 * left idle as a trial and stayed open, and from then on a connection is reused only within half of what was seen.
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

    /** Whether connections are worth keeping. What was seen before a long silence may be of another server. */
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

    /** Learns from a look at an idle connection. Closing one that would not have been reused is no offence. */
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

    /** The backend dropped a connection that was thought safe: a restart costs little, a habit more and more. */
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
