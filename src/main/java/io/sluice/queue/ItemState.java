package io.sluice.queue;

public enum ItemState {
    QUEUED,
    RUNNING,
    /** Perhaps applied, and Sluice is asking the backend. */
    CONFIRMING,
    SUCCEEDED,
    /** Not applied. */
    FAILED,
    /** Perhaps applied. */
    UNKNOWN,
    CANCELLED
}
