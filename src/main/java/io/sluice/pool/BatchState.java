package io.sluice.pool;

import java.util.List;

public enum BatchState {
    QUEUED,
    RUNNING,
    PAUSED,
    SUCCEEDED,
    FAILED,
    CANCELLED;

    static final List<BatchState> ACTIVE = List.of(QUEUED, RUNNING, PAUSED);
}
