package io.sluice.queue;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What earlier steps have read of one batch's items, so that most steps need no query. It is never stored, and lasts
 * only as long as the batch's row is kept in memory. Whatever changes a fresh item, or makes an ended item wait again,
 * must call {@link #forget}. A change on another replica, or a rollback, drops the whole row.
 */
final class ReadAhead {
    private static final int MOST_BYTES = 64 << 10;
    private static final int BYTES_AROUND_AN_ITEM = 100;

    /** All the fresh items from the batch's cursor up to {@link #end}. */
    private final Deque<ReadyItem> fresh = new ArrayDeque<>(0);

    /** The running items that no other item waits behind, so that their ends need no search for the next. */
    private final Set<Long> aloneWithKey = new HashSet<>();

    private int end;
    private int taken;
    private int longestKey;

    int size() {
        return fresh.size();
    }

    /** The position from which to read on. */
    int end(int cursor) {
        return Math.max(end, cursor);
    }

    /**
     * How many items to read beyond those that are needed now, when that many batches are read at once. It is never more
     * than were taken so far, so little is wasted on a row that is soon forgotten.
     */
    int extra(BatchRow batch, int batches) {
        int itemBytes = batch.largestItem + longestKey + BYTES_AROUND_AN_ITEM;
        return Math.min(taken, MOST_BYTES / itemBytes / batches);
    }

    void add(ReadyItem item) {
        fresh.add(item);
        String key = item.lockKey();
        longestKey = Math.max(longestKey, key == null ? 0 : key.length());
    }

    /**
     * Notes how far a read has got. It was to bring the list up to {@code sought} items, so if the list is shorter, it
     * has found all that there are before {@code rangeEnd}.
     */
    void endRead(int sought, int rangeEnd) {
        end = fresh.size() < sought
                ? rangeEnd
                : ItemIds.position(fresh.getLast().id()) + 1;
    }

    void take(int most, List<ReadyItem> into) {
        for (int i = 0; i < most && !fresh.isEmpty(); i++) {
            into.add(fresh.remove());
            taken++;
        }
    }

    void claimed(ReadyItem item) {
        if (item.place() == KeyOrder.Place.ALONE) {
            aloneWithKey.add(item.id());
        }
    }

    /** Notes that the item's call has ended, and returns whether it is known to be alone with its key. */
    boolean endedAlone(long item) {
        return aloneWithKey.remove(item);
    }

    void forget() {
        fresh.clear();
        aloneWithKey.clear();
        end = 0;
        taken = 0;
    }
}
