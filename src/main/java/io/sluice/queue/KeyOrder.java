package io.sluice.queue;

import static io.sluice.store.Bulk.params;

import io.sluice.store.Bulk;
import io.sluice.store.Row;
import io.sluice.store.Tx;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Keeps the items of one {@code lockKey} in order: only a key's first unfinished item in a batch is ever ready. In an
 * ordered batch an unknown item counts as unfinished, since it may yet be sent again.
 */
public final class KeyOrder {
    private static final Bulk FIRST_UNFINISHED = new Bulk("""
            SELECT id, lock_key, stage < 2 AND ready_at IS NULL FROM items
            WHERE batch = ?number AND lock_key = ?text AND lock_key IS NOT NULL AND stage <= 2
            ORDER BY position LIMIT 1""");
    private static final Bulk BEHIND_UNKNOWN = new Bulk("""
            SELECT ?number FROM items
            WHERE batch = ?number AND lock_key = ?text AND lock_key IS NOT NULL AND stage = 5 AND position < ?number
            ORDER BY position LIMIT 1""");
    private static final String ANY_HELD_BACK = """
            SELECT id FROM items
            WHERE batch = ? AND lock_key IS NOT NULL AND stage <= 2 AND stage + 0 < 2 AND ready_at IS NULL
            ORDER BY lock_key, position LIMIT 1""";
    private static final Bulk MAKE_READY =
            new Bulk("UPDATE items SET ready_at = ?number WHERE id = ?number AND stage + 0 < 2");

    private final QueueTx queue;
    private final Tx tx;

    private record First(long item, String key, boolean heldBack) {}

    public KeyOrder(QueueTx queue) {
        this.queue = queue;
        this.tx = queue.tx;
    }

    /** Of those items, the ones that no earlier item of their key is ahead of. */
    public Set<Long> firstOfTheirKeys(List<Keyed> items) {
        return firsts(items).stream().map(First::item).collect(Collectors.toSet());
    }

    /** Makes the next item of each of these items' keys ready. */
    public void promoteAfter(List<Keyed> finished) {
        makeReady(firsts(finished).stream()
                .filter(First::heldBack)
                .map(First::item)
                .distinct()
                .toList());
    }

    public boolean holdsItemsBack(long batch) {
        return !tx.list(ANY_HELD_BACK, Row::number, batch).isEmpty();
    }

    /** For the key of each of these items, its first unfinished item, unless an unknown one holds that back. */
    private List<First> firsts(List<Keyed> items) {
        List<First> firsts = tx.listEach(
                FIRST_UNFINISHED, items, KeyOrder::inItsBatch, row -> new First(row.number(), row.text(), row.flag()));
        Set<Long> behindUnknown = new HashSet<>(tx.listEach(
                BEHIND_UNKNOWN,
                firsts.stream().filter(this::mayBeBehindUnknown).toList(),
                first -> params(first.item(), ItemIds.batch(first.item()), first.key(), ItemIds.position(first.item())),
                Row::number));
        firsts.removeIf(first -> behindUnknown.contains(first.item()));
        return firsts;
    }

    private boolean mayBeBehindUnknown(First first) {
        BatchRow batch = queue.findBatch(ItemIds.batch(first.item()));
        return batch != null && batch.spec.ordered() && batch.count(Stage.UNKNOWN) > 0;
    }

    void makeReady(Collection<Long> items) {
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
