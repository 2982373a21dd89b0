package io.sluice.dispatch;

import static io.sluice.store.Bulk.params;

import io.sluice.lock.ItemWaits;
import io.sluice.lock.WaitingItem;
import io.sluice.queue.BatchRow;
import io.sluice.queue.ItemIds;
import io.sluice.queue.Keyed;
import io.sluice.queue.PoolRow;
import io.sluice.queue.QueueStore;
import io.sluice.queue.QueueTx;
import io.sluice.queue.SharedKeys;
import io.sluice.store.Bulk;
import io.sluice.store.Row;
import io.sluice.store.Tx;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * The items that wait for a lock key, in {@code key_waits}. A key's line holds only the earliest item of each pool, and
 * asks this class which item comes next. Items are woken only in {@link #wake}, because a line can ask while those same
 * rows are being claimed.
 */
final class KeyWaits implements ItemWaits, Tx.Part {
    /** The ready time of an item that has been offered its key. It puts the item first in its batch. */
    static final long OFFERED = 1;

    /** A hand-off skips at most this many items that cannot start. Those behind them join when they next ask. */
    private static final int MOST_PASSED_OVER = 256;

    private static final int WOKEN_AFTER_A_MISS = 8;

    private static final String COLUMNS = "lock_key, pool, item, ticket, max_holders, misses";
    private static final String SELECT = "SELECT " + COLUMNS + " FROM key_waits ";
    private static final Bulk OF_ITEM = Bulk.byNumber(COLUMNS, "key_waits", "item");
    private static final Bulk IF_READY = new Bulk(
            SELECT + "WHERE item = ?number AND (SELECT ready_at FROM items WHERE id = key_waits.item) IS NOT NULL");
    private static final Bulk NEXT_OF_POOL = new Bulk(
            SELECT + "WHERE lock_key = ?text AND pool = ?text AND ticket > ?number ORDER BY ticket LIMIT ?number");
    private static final String STILL_READY = """
            SELECT lock_key, pool, item, ticket, max_holders
            FROM (SELECT * FROM key_waits WHERE lock_key = ? AND pool = ? AND ticket >= ? ORDER BY ticket LIMIT ?) waits
            WHERE (SELECT ready_at FROM items WHERE id = waits.item) IS NOT NULL ORDER BY ticket""";

    /** The row of an item that was cancelled stays until its batch is swept, and must not count. */
    private static final Bulk OF_GROUP = new Bulk("""
            SELECT item, lock_key FROM key_waits
            WHERE lock_key = ?text AND max_holders > 0 AND item + 0 >= ?number AND item + 0 < ?number
              AND (SELECT ready_at FROM items WHERE id = key_waits.item) > 0
            ORDER BY item + 0 LIMIT ?number""");

    private static final Bulk ADD = new Bulk("""
            INSERT INTO key_waits (lock_key, pool, item, ticket, max_holders)
            VALUES (?text, ?text, ?number, ?number, ?number)""");
    private static final Bulk REMOVE = new Bulk("DELETE FROM key_waits WHERE item = ?number");
    private static final Bulk COUNT_MISS = new Bulk("UPDATE key_waits SET misses = misses + 1 WHERE item = ?number");

    /** It wakes only an item that still waits for its key, so that it never cuts a retry's back-off short. */
    private static final Bulk WAKE = new Bulk("""
            UPDATE items SET ready_at = ?number
            WHERE id = (SELECT item FROM key_waits WHERE item = ?number) AND ready_at > ?number""");

    private final QueueTx queue;
    private final Tx tx;
    private final Map<Long, Long> wakeTimes = new HashMap<>();
    private final Set<Long> missed = new HashSet<>();

    /** Empty except during {@link #handOver}. */
    private final Set<WaitingItem> knownReady = new HashSet<>();

    /** A row of {@code key_waits}. */
    record Wait(WaitingItem waiting, int misses) {}

    @Component
    static final class Provider implements ItemWaits.Source {
        private final QueueStore queues;

        Provider(QueueStore queues) {
            this.queues = queues;
        }

        @Override
        public ItemWaits in(Tx tx) {
            return of(queues.of(tx));
        }
    }

    private KeyWaits(QueueTx queue) {
        this.queue = queue;
        this.tx = queue.tx;
    }

    static KeyWaits of(QueueTx queue) {
        return queue.tx.part(KeyWaits.class, _ -> new KeyWaits(queue));
    }

    List<Wait> find(Collection<Long> items) {
        return tx.listEach(OF_ITEM, items, Bulk::params, KeyWaits::waitRow);
    }

    /** For each of those items, up to {@code count} later ones that wait in the same pool for the same key. */
    List<WaitingItem> after(List<WaitingItem> items, int count) {
        return tx.listEach(
                NEXT_OF_POOL, items, item -> params(item.key(), item.pool(), item.ticket(), count), KeyWaits::waiting);
    }

    /** The items of those groups that wait, up to the {@code lockHolders} of each. */
    List<Keyed> inGroups(Collection<SharedKeys.Group> groups) {
        return tx.listEach(
                OF_GROUP,
                groups,
                group -> params(
                        group.key(),
                        group.batch().itemId(0),
                        group.batch().itemId(group.batch().spec.total()),
                        group.batch().spec.lockHolders()),
                row -> new Keyed(row.number(), row.text()));
    }

    void add(List<WaitingItem> items) {
        tx.updateEach(
                ADD, items, item -> params(item.key(), item.pool(), item.item(), item.ticket(), item.maxHolders()));
    }

    void remove(List<WaitingItem> items) {
        tx.updateEach(REMOVE, items, item -> params(item.item()));
        items.forEach(item -> wakeTimes.remove(item.item()));
    }

    /**
     * Runs the releases, which must change no item. The items that are first in their lines are read beforehand, so that
     * the hand-offs do not cost a query each.
     */
    void handOver(List<WaitingItem> firstInLine, Runnable releases) {
        knownReady.addAll(tx.listEach(IF_READY, firstInLine, item -> params(item.item()), KeyWaits::waiting));
        knownReady.forEach(item -> queue.wantBatch(ItemIds.batch(item.item())));
        try {
            releases.run();
        } finally {
            knownReady.clear();
        }
    }

    /** Items of paused batches are skipped, but made ready, so that they rejoin the line on a resume. */
    @Override
    public @Nullable WaitingItem firstThatMayStart(WaitingItem first) {
        PoolRow pool = queue.findPool(first.pool());
        if (pool == null || pool.isStopped(tx.now())) {
            wakeAt(first.item(), tx.now());
            return null;
        }
        BatchRow batch = knownReady.contains(first) ? batchOf(first.item()) : null;
        return batch != null && batch.mayStartCalls() ? first : thatMayStart(first, first.ticket());
    }

    @Override
    public @Nullable WaitingItem nextThatMayStart(WaitingItem item) {
        PoolRow pool = queue.findPool(item.pool());
        return pool == null || pool.isStopped(tx.now()) ? null : thatMayStart(item, item.ticket() + 1);
    }

    private @Nullable WaitingItem thatMayStart(WaitingItem like, long fromTicket) {
        // Most often it is the first, so start small.
        for (int depth : List.of(1, 16, MOST_PASSED_OVER)) {
            List<WaitingItem> items =
                    tx.list(STILL_READY, KeyWaits::waiting, like.key(), like.pool(), fromTicket, depth);
            items.forEach(item -> queue.wantBatch(ItemIds.batch(item.item())));
            for (WaitingItem item : items) {
                BatchRow batch = batchOf(item.item());
                if (batch != null && batch.mayStartCalls()) {
                    return item;
                } else if (batch != null && batch.isPaused()) {
                    wakeAt(item.item(), tx.now());
                }
            }
        }
        return null;
    }

    @Override
    public String offered(long item) {
        wakeAt(item, OFFERED);
        return KeyLocks.owner(queue.batchOf(item), item);
    }

    @Override
    public void missed(long item) {
        missed.add(item);
    }

    /** A far-off time is ignored, as most holders release early and the item asks again by itself. */
    @Override
    public void wakeAt(long item, long time) {
        if (time <= tx.now() + KeyLocks.LOOK_AGAIN) {
            wakeTimes.merge(item, time, Math::min);
        }
    }

    /** Makes ready the items that the lines have asked to wake. */
    void wake() {
        wakeAfterMisses();
        tx.updateEach(WAKE, wakeTimes.entrySet(), wake -> params(wake.getValue(), wake.getKey(), wake.getValue()));
        wakeTimes.keySet().forEach(item -> queue.wantBatch(ItemIds.batch(item)));
        wakeTimes.forEach((item, time) -> {
            BatchRow batch = batchOf(item);
            if (batch != null && (time == OFFERED || time < batch.cursor().dueAt())) {
                queue.change(batch, it -> {
                    it.noteReady(time);
                    if (time == OFFERED) {
                        // The batch goes first, since the offer would expire while it waited behind other batches.
                        it.goFirst();
                    }
                });
            }
        });
        wakeTimes.clear();
    }

    /** After a missed offer the pool's next few items are woken, since their batches may be able to start. */
    private void wakeAfterMisses() {
        tx.updateEach(COUNT_MISS, missed, Bulk::params);
        after(find(missed).stream().map(Wait::waiting).toList(), WOKEN_AFTER_A_MISS)
                .forEach(next -> wakeAt(next.item(), tx.now()));
        missed.clear();
    }

    private @Nullable BatchRow batchOf(long item) {
        return queue.findBatch(ItemIds.batch(item));
    }

    private static WaitingItem waiting(Row row) throws SQLException {
        return new WaitingItem(row.text(), row.text(), row.number(), row.number(), row.integer());
    }

    private static Wait waitRow(Row row) throws SQLException {
        return new Wait(waiting(row), row.integer());
    }

    @Override
    public void flush() {
        if (!wakeTimes.isEmpty() || !missed.isEmpty()) {
            wake();
            queue.flush();
        }
    }
}
