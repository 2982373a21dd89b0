package io.sluice.store;

import java.time.Duration;

/** One spell of this process's membership. If the others take the process for dead, it goes on as a new replica. */
public final class Replica {
    private final long id;
    private volatile long leaseEndNanos;

    Replica(long id, long leaseEndNanos) {
        this.id = id;
        this.leaseEndNanos = leaseEndNanos;
    }

    /** Never used again, so it also serves as a fence. */
    public long id() {
        return id;
    }

    /** True only while no other replica can have taken this one for dead. It asks only the monotonic clock. */
    public boolean isLive() {
        return !hasLapsedFor(Duration.ZERO);
    }

    public boolean hasLapsedFor(Duration time) {
        return System.nanoTime() - leaseEndNanos >= time.toNanos();
    }

    void extendTo(long nanos) {
        leaseEndNanos = nanos;
    }
}
