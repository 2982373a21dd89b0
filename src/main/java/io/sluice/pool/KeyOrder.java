package io.sluice.pool;

import static io.sluice.store.Bulk.params;

import io.sluice.store.Bulk;
import io.sluice.store.Row;
import io.sluice.store.Tx;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Keeps the items of one {@code lockKey} in order: only a key's first unfinished item in a batch is ever ready. */
final class KeyOrder {
    private static final Bulk FIRST_UNFINISHED = new Bulk("""
            SELECT id, stage < 2 AND ready_at IS NULL FROM items
            WHERE batch = ?number AND lock_key = ?text AND lock_key IS NOT NULL AND stage <= 2
            ORDER BY position LIMIT 1""");
    private static final Bulk MAKE_READY =
            new Bulk("UPDATE items SET ready_at = ?number WHERE id = ?number AND stage + 0 < 2");

    private final Ledger ledger;
    private final Tx tx;

    KeyOrder(Ledger ledger) {
        this.ledger = ledger;
        this.tx = ledger.tx;
    }

    /** Of those items, the ones that no earlier item of their key is ahead of. */
    Set<Long> firstOfTheirKeys(List<Keyed> items) {
        return new HashSet<>(tx.listEach(FIRST_UNFINISHED, items, KeyOrder::inItsBatch, Row::number));
    }

    /** Makes the next item of each of these items' keys ready. */
    void promoteAfter(List<Keyed> finished) {
        record First(long item, boolean behindAnother) {}
        List<First> firsts = tx.listEach(
                FIRST_UNFINISHED, finished, KeyOrder::inItsBatch, row -> new First(row.number(), row.flag()));
        makeReady(firsts.stream()
                .filter(First::behindAnother)
                .map(First::item)
                .distinct()
                .toList());
    }

    void makeReady(Collection<Long> items) {
        tx.updateEach(MAKE_READY, items, item -> params(tx.now(), item));
        for (long number : items.stream().map(ItemIds::batch).distinct().toList()) {
            BatchRow batch = ledger.findBatch(number);
            if (batch != null) {
                ledger.change(batch, () -> batch.noteReady(tx.now()));
            }
        }
    }

    private static Bulk.Values inItsBatch(Keyed item) {
        return params(ItemIds.batch(item.item()), item.key());
    }
}
