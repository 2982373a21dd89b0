package io.sluice.bench;

/** How a system is deployed. Scenarios with the same set-up share one deployment, and its warm-up. */
enum Setup {
    STANDARD,
    /** As standard, but not yet used. */
    COLD,
    SLOW_SYNC,
    THREE_REPLICAS,
    /** Sluice reaches PostgreSQL through a {@link DelayRelay}. */
    DISTANT,
    THREE_DISTANT,
    TOKEN,
    JWT,
    /** Sluice has the {@link Equipment} for every kind of call. */
    EQUIPPED,
    SMALL_HEAP,
    /** PostgreSQL counts its statements. */
    COUNTED;

    int replicas() {
        return this == THREE_REPLICAS || this == THREE_DISTANT ? 3 : 1;
    }

    boolean isDistant() {
        return this == DISTANT || this == THREE_DISTANT;
    }
}
