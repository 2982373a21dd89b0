package io.sluice.lock;

enum Mode {
    EXCLUSIVE,
    SHARED;

    /** Inside, a mode is just how many holders it puts up with, and an exclusive one puts up with none. */
    static final int ALONE = 0;

    static Mode of(int maxHolders) {
        return maxHolders == ALONE ? EXCLUSIVE : SHARED;
    }
}
