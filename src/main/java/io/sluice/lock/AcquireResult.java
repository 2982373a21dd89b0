package io.sluice.lock;

import java.util.List;

sealed interface AcquireResult {
    /** One hold for each key, in the order asked. */
    record Granted(List<Hold> holds) implements AcquireResult {}

    /**
     * Not granted, and not in line.
     *
     * @param key the first key that is in the way
     * @param retryAt when its holders' time is up
     */
    record Denied(Reason reason, String key, List<Hold> holders, long retryAt) implements AcquireResult {}

    record Queued() implements AcquireResult {}

    enum Reason {
        HELD,
        LEASE_IN_USE,
        TAKEN_OVER
    }
}
