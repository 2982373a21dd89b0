package io.sluice.batch;

/** What becomes of a row whose key has succeeded before with the same values. */
enum OnDuplicate {
    REJECT,
    SKIP
}
