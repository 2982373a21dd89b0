package io.sluice.queue;

import io.sluice.store.Bulk;
import io.sluice.store.Tx;
import java.util.ArrayList;
import java.util.List;

/** The items that a transaction has added, until they are inserted together. */
final class UnwrittenItems {
    private static final Bulk INSERT_ITEM = new Bulk("""
            INSERT INTO items (id, batch, position, ready_at, lock_key, item, may_change_key)
            VALUES (?number, ?number, ?number, ?number, ?text, ?bytes, TRUE)""");
    private static final Bulk INSERT_VALUE = new Bulk("INSERT INTO large_items VALUES (?number, ?bytes)");
    private static final byte[] KEPT_APART = new byte[0];

    private static final Bulk NOTE_EARLIER_FAILURE =
            new Bulk("UPDATE items SET failed_before = TRUE WHERE id = ?number");

    private final List<Bulk.Values> rows = new ArrayList<>();
    private final List<Bulk.Values> largeValues = new ArrayList<>();
    private final List<Long> earlierFailures = new ArrayList<>();

    void add(BatchRow batch, int position, NewItem item, boolean behindAnother, boolean failedBefore) {
        if (failedBefore) {
            earlierFailures.add(batch.itemId(position));
        }
        byte[] value = item.value().bytes();
        if (ItemValues.isLarge(value)) {
            largeValues.add(Bulk.params(batch.itemId(position), value));
            value = KEPT_APART;
        }
        Long heldBack = batch.sharesKeys() ? SharedKeys.HELD_BACK : null;
        rows.add(Bulk.params(
                batch.itemId(position),
                batch.number(),
                position,
                behindAnother ? heldBack : Long.valueOf(0),
                item.lockKey(),
                value));
    }

    void write(Tx tx) {
        tx.updateEach(INSERT_ITEM, rows, values -> values);
        tx.updateEach(INSERT_VALUE, largeValues, values -> values);
        tx.updateEach(NOTE_EARLIER_FAILURE, earlierFailures, Bulk::params);
        rows.clear();
        largeValues.clear();
        earlierFailures.clear();
    }
}
