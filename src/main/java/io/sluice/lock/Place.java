package io.sluice.lock;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A place in one key's line, a request's or a pool's: a row of {@code lock_waiters}. */
record Place(
        String key, long ticket, String lease, @Nullable String owner, int maxHolders, long seat, long replica) {

    /** An item's wait outlasts any replica. */
    private static final long NO_REPLICA = 0;

    static Place of(WaitingItem item) {
        String lease = "pool:" + item.pool() + ":" + item.key();
        return new Place(item.key(), item.ticket(), lease, item.pool(), Mode.ALONE, seatOf(item.item()), NO_REPLICA);
    }

    /** Requests have the seats above 0, and items those below. */
    static long seatOf(long item) {
        return -item;
    }

    static long itemIn(long seat) {
        return -seat;
    }

    boolean isItem() {
        return seat < 0;
    }

    WaitingItem asItem() {
        return new WaitingItem(key, Objects.requireNonNull(owner), itemIn(seat), ticket);
    }
}
