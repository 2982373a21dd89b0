package io.sluice.lock;

import java.util.List;

/** What came of an {@link Ask}. */
sealed interface Outcome {
    /** One hold for each key, in the order asked. */
    record Granted(List<Hold> holds) implements Outcome {}

    /**
     * Not granted, and not in line.
     *
     * @param key the first key that is in the way
     * @param retryAt when its holders' time is up
     */
    record Refused(Reason reason, String key, List<Hold> holders, long retryAt) implements Outcome {}

    record Queued() implements Outcome {}

    enum Reason {
        HELD,
        LEASE_IN_USE,
        TAKEN_OVER
    }
}
