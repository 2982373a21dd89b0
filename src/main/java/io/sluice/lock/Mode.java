package io.sluice.lock;

enum Mode {
    EXCLUSIVE,
    SHARED;

    /** The rules know a mode only as {@code maxHolders}. This value of it means exclusive. */
    static final int ALONE = 0;

    static Mode of(int maxHolders) {
        return maxHolders == ALONE ? EXCLUSIVE : SHARED;
    }
}
