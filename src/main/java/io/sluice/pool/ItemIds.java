package io.sluice.pool;

/** An item's id is its batch's number and its position in one integer, the key that both engines look up fastest. */
final class ItemIds {
    private static final int POSITION_BITS = 24;

    private ItemIds() {}

    static long of(long batch, int position) {
        return (batch << POSITION_BITS) + position;
    }

    static long batch(long item) {
        return item >> POSITION_BITS;
    }

    static int position(long item) {
        return (int) (item & ((1 << POSITION_BITS) - 1));
    }
}
