package io.sluice.store;

import java.time.Duration;

/** One membership of this process. If the others take the process for dead, it joins again as a new replica. */
public final class Replica {
    private final long id;
    private volatile long membershipEndNanos;

    Replica(long id, long membershipEndNanos) {
        this.id = id;
        this.membershipEndNanos = membershipEndNanos;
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
        return System.nanoTime() - membershipEndNanos >= time.toNanos();
    }

    void extendTo(long nanos) {
        membershipEndNanos = nanos;
    }
}
