package io.sluice.queue;

/** Which of a batch's ready items go next. If there are too few of that kind, any others go. */
public enum Pick {
    RETRIES_FIRST,
    /** Used while timeouts tie slots up, so that retries of bad rows cannot keep all the slots from good ones. */
    FRESH_FIRST,
    /** After several timeouts in a row: the last fresh items, as the next ones may belong to a run of bad rows. */
    FROM_THE_END,
    /** The retry that came due last. */
    LATEST_RETRY,
    /** A fresh item from anywhere in the batch, since bad rows tend to lie together. */
    ELSEWHERE;

    boolean isForAProbe() {
        return this == LATEST_RETRY || this == ELSEWHERE;
    }
}
