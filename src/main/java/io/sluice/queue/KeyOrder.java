package io.sluice.queue;

import static io.sluice.store.Bulk.params;

import io.sluice.store.Bulk;
import io.sluice.store.Row;
import io.sluice.store.Tx;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the items of one {@code lockKey} in order: only a key's first unfinished item in a batch is ever ready. A
 * confirming item counts as unfinished, and in an ordered batch so does an unknown one, since it may be sent again.
 * Batches with {@code lockHolders} have no order, and are left to {@link SharedKeys}.
 */
public final class KeyOrder {
    /**
     * For a query of items: the position of the first other unfinished item of the same key. It is {@link #NO_OTHER} if
     * there is none, and -1 if any item of the key is in doubt.
     */
    static final String FIRST_OTHER = """
            coalesce(
                (SELECT -1 FROM items other
                 WHERE batch = items.batch AND lock_key = items.lock_key AND lock_key IS NOT NULL AND stage IN (5, 7)
                 ORDER BY position LIMIT 1),
                (SELECT position FROM items other
                 WHERE batch = items.batch AND lock_key = items.lock_key AND lock_key IS NOT NULL AND stage <= 2
                   AND position <> items.position
                 ORDER BY position LIMIT 1),
                %d)""".formatted(KeyOrder.NO_OTHER);

    private static final int NO_OTHER = Integer.MAX_VALUE;

    private static final Bulk FIRST_UNFINISHED = new Bulk("""
            SELECT id, lock_key, stage < 2 AND ready_at IS NULL FROM items
            WHERE batch = ?number AND lock_key = ?text AND lock_key IS NOT NULL AND stage <= 2
            ORDER BY position LIMIT 1""");
    private static final Bulk BEHIND_DOUBT = new Bulk("""
            SELECT ?number FROM items
            WHERE batch = ?number AND lock_key = ?text AND lock_key IS NOT NULL AND stage IN (5, 7)
              AND position < ?number AND stage + 0 >= ?number
            ORDER BY position LIMIT 1""");
    private static final String ANY_HELD_BACK = """
            SELECT id FROM items
            WHERE batch = ? AND lock_key IS NOT NULL AND stage <= 2 AND stage + 0 < 2 AND ready_at IS NULL
            ORDER BY lock_key, position LIMIT 1""";
    private static final Bulk MAKE_READY =
            new Bulk("UPDATE items SET ready_at = ?number WHERE id = ?number AND stage + 0 < 2");

    private final QueueTx queue;
    private final Tx tx;

    /** Where an item stood among those of its key when it was read. That holds until an ended item waits again. */
    public enum Place {
        /** No other item of its key is unfinished or in doubt. */
        ALONE,
        /** Other items of its key are unfinished, but all come after it. */
        FIRST,
        /** It may have become first since, so this must be looked up. */
        OTHER;

        static Place of(long item, @Nullable Integer firstOther) {
            if (firstOther == null || firstOther < ItemIds.position(item)) {
                return OTHER;
            }
            return firstOther == NO_OTHER ? ALONE : FIRST;
        }
    }

    private record First(long item, String key, boolean heldBack) {}

    public KeyOrder(QueueTx queue) {
        this.queue = queue;
        this.tx = queue.tx;
    }

    /** Of those items, the ones that no earlier item of their key is ahead of. */
    public Set<Long> firstOfTheirKeys(List<ReadyItem> items) {
        Set<Long> first = new HashSet<>();
        List<ReadyItem> toLookUp = new ArrayList<>();
        for (ReadyItem item : items) {
            if (item.place() == Place.OTHER) {
                toLookUp.add(item);
            } else {
                first.add(item.id());
            }
        }
        firsts(Keyed.among(toLookUp)).forEach(found -> first.add(found.item()));
        return first;
    }

    /** Makes the next item of each of these items' keys ready. */
    public void promoteAfter(List<Keyed> finished) {
        makeReady(firsts(finished).stream()
                .filter(First::heldBack)
                .map(First::item)
                .distinct()
                .toList());
    }

    public boolean holdsItemsBack(BatchRow batch) {
        return batch.sharesKeys()
                ? new SharedKeys(queue).holdsItemsBack(batch)
                : !tx.list(ANY_HELD_BACK, Row::number, batch.number()).isEmpty();
    }

    /** For the key of each of these items, its first unfinished item, unless one in doubt holds that back. */
    private List<First> firsts(List<Keyed> items) {
        List<Keyed> inOrder = items.stream()
                .filter(item -> !queue.batchOf(item.item()).sharesKeys())
                .toList();
        List<First> firsts = tx.listEach(
                FIRST_UNFINISHED,
                inOrder,
                KeyOrder::inItsBatch,
                row -> new First(row.number(), row.text(), row.flag()));
        Set<Long> behindDoubt = new HashSet<>(tx.listEach(
                BEHIND_DOUBT,
                firsts.stream()
                        .filter(first -> lowestStageThatHoldsBack(first) != null)
                        .toList(),
                first -> params(
                        first.item(),
                        ItemIds.batch(first.item()),
                        first.key(),
                        ItemIds.position(first.item()),
                        lowestStageThatHoldsBack(first)),
                Row::number));
        firsts.removeIf(first -> behindDoubt.contains(first.item()));
        return firsts;
    }

    /** Null if its batch has no item in doubt that could hold it back. */
    private @Nullable Integer lowestStageThatHoldsBack(First first) {
        BatchRow batch = queue.batchOf(first.item());
        if (batch.spec.ordered() && batch.count(Stage.UNKNOWN) > 0) {
            return Stage.UNKNOWN.code;
        }
        return batch.count(Stage.CONFIRMING) > 0 ? Stage.CONFIRMING.code : null;
    }

    private void makeReady(Collection<Long> items) {
        tx.updateEach(MAKE_READY, items, item -> params(tx.now(), item));
        for (long number : items.stream().map(ItemIds::batch).distinct().toList()) {
            BatchRow batch = queue.findBatch(number);
            if (batch != null) {
                queue.change(batch, it -> it.noteReady(tx.now()));
            }
        }
    }

    private static Bulk.Values inItsBatch(Keyed item) {
        return params(ItemIds.batch(item.item()), item.key());
    }
}
