package io.sluice.queue;

import java.util.List;

public enum BatchState {
    QUEUED,
    RUNNING,
    PAUSED,
    SUCCEEDED,
    FAILED,
    CANCELLED;

    public static final List<BatchState> ACTIVE = List.of(QUEUED, RUNNING, PAUSED);
}
