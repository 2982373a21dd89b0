package io.sluice.queue;

/** An item's id is its batch's number and its position in one integer, the key that both engines look up fastest. */
public final class ItemIds {
    private static final int POSITION_BITS = 24;

    private ItemIds() {}

    public static long of(long batch, int position) {
        return (batch << POSITION_BITS) + position;
    }

    public static long batch(long item) {
        return item >> POSITION_BITS;
    }

    public static int position(long item) {
        return (int) (item & ((1 << POSITION_BITS) - 1));
    }
}
