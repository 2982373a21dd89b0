package io.sluice.pool;

/** Which of a batch's ready items go next. Each falls back on the others. */
enum Pick {
    RETRIES_FIRST,
    /** While timeouts tie slots up, so that a few bad rows cannot keep all the slots from the good ones. */
    FRESH_FIRST,
    /** After several timeouts in a row: the last fresh items, as the next ones may belong to a run of bad rows. */
    FROM_THE_END,
    /** The retry that came due last. */
    LATEST_RETRY,
    /** A fresh item from anywhere in the batch, since bad rows tend to lie together. */
    ELSEWHERE
}
