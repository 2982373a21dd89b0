package io.sluice.queue;

import static io.sluice.store.Bulk.params;

import io.sluice.store.Bulk;
import io.sluice.store.Row;
import io.sluice.store.Tx;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Lets the items of a batch with {@code lockHolders} out a few at a time, so that the many items of a hot key do not
 * all ask for it. An upload leaves that many of each key ready and holds back the rest. Each call that ends lets one
 * more out, even if its own item is to be tried again or is in doubt.
 *
 * <p>Letting out too many costs only time, since it is the lock that keeps to the number of holders.
 */
public final class SharedKeys {
    /** The ready time of an item that is held back. Such items have an index of their own. */
    static final long HELD_BACK = -1;

    private static final Bulk NEXT = new Bulk("""
            SELECT id FROM items WHERE batch = ?number AND lock_key = ?text AND ready_at < 0
            ORDER BY position LIMIT ?number""");
    private static final String ANY =
            "SELECT id FROM items WHERE batch = ? AND ready_at < 0 ORDER BY lock_key, position LIMIT 1";
    /** An item that was cancelled while it waited for its key still has its ticket, and so must stay ready. */
    private static final Bulk KEY_IF_NO_TICKET = new Bulk("""
            SELECT id, lock_key FROM items
            WHERE id = ?number AND lock_key IS NOT NULL AND (SELECT 1 FROM key_waits WHERE item = items.id) IS NULL""");

    private static final Bulk SET_READY = new Bulk("UPDATE items SET ready_at = ?number WHERE id = ?number");

    private final QueueTx queue;
    private final Tx tx;

    /** The items of one batch that have one key. */
    public record Group(BatchRow batch, String key) {}

    public SharedKeys(QueueTx queue) {
        this.queue = queue;
        this.tx = queue.tx;
    }

    /** Items of batches without {@code lockHolders} are left out. */
    public Map<Group, List<Long>> group(List<Keyed> items) {
        Map<Group, List<Long>> groups = new LinkedHashMap<>();
        for (Keyed item : items) {
            BatchRow batch = queue.batchOf(item.item());
            if (batch.sharesKeys()) {
                groups.computeIfAbsent(new Group(batch, item.key()), _ -> new ArrayList<>())
                        .add(item.item());
            }
        }
        return groups;
    }

    /** For each of these items, which no longer want their keys, lets out one that has the same key. */
    public void letOutAfter(List<Keyed> items) {
        List<Long> next = tx.listEach(
                NEXT,
                group(items).entrySet(),
                group -> params(
                        group.getKey().batch().number(),
                        group.getKey().key(),
                        group.getValue().size()),
                Row::number);
        List<Bulk.Values> times = new ArrayList<>();
        for (long item : next) {
            BatchRow batch = queue.batchOf(item);
            // Items with a ready time go before fresh ones, so giving it one would let a hot key overtake all others.
            boolean fresh = batch.isAheadOfCursor(ItemIds.position(item));
            times.add(params(fresh ? 0 : tx.now(), item));
            if (fresh) {
                batch.readAhead.forget();
            } else if (batch.dueAt > tx.now()) {
                queue.change(batch, it -> it.noteReady(tx.now()));
            }
        }
        tx.updateEach(SET_READY, times, values -> values);
    }

    /** Another item of each one's group must be ready or running, since only the end of that lets it out again. */
    public void holdBack(Collection<Long> items) {
        tx.updateEach(SET_READY, items, item -> params(HELD_BACK, item));
    }

    /** Of those items, which are about to be queued again, the ones to hold back as an upload would. */
    Set<Long> surplusAmong(BatchRow batch, List<Long> items) {
        Set<Long> surplus = new HashSet<>();
        if (batch.sharesKeys()) {
            RecentKeys keys = new RecentKeys(batch.spec.lockHolders());
            for (Keyed item :
                    tx.listEach(KEY_IF_NO_TICKET, items, Bulk::params, row -> new Keyed(row.number(), row.text()))) {
                if (keys.mustWait(item.key())) {
                    surplus.add(item.item());
                }
            }
        }
        return surplus;
    }

    boolean holdsItemsBack(BatchRow batch) {
        return !tx.list(ANY, Row::number, batch.number()).isEmpty();
    }
}
