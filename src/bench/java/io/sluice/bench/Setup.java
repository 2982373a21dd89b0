package io.sluice.bench;

/** How a system is deployed. Scenarios with the same set-up share one deployment, and its warm-up. */
enum Setup {
    STANDARD,
    /** As standard, but not yet used. */
    COLD,
    SLOW_SYNC,
    THREE_REPLICAS,
    TOKEN,
    SMALL_HEAP,
    /** PostgreSQL counts its statements. */
    COUNTED
}
