package io.sluice.queue;

/** What becomes of a batch whose pool has no free slot. */
public enum WhenFull {
    QUEUE,
    REJECT,
    BLOCK
}
