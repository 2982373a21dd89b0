package io.sluice.queue;

public enum ItemState {
    QUEUED,
    RUNNING,
    SUCCEEDED,
    /** Not applied. */
    FAILED,
    /** Perhaps applied. */
    UNKNOWN,
    CANCELLED
}
