package io.sluice.pool;

import io.sluice.function.Json;
import io.sluice.store.Bulk;
import io.sluice.store.Tx;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The pools and batches that one transaction touches. Each is read once and written once, with all the others, however
 * many commands change it. Until then the tables lag, so a query's rows go through {@link #adopt}.
 */
final class Ledger implements Tx.Part {
    private static final Bulk INSERT_ITEM = new Bulk("""
            INSERT INTO items (id, batch, position, ready_at, lock_key, item, may_change_key)
            VALUES (?number, ?number, ?number, ?number, ?text, ?bytes, TRUE)""");
    private static final Bulk DELETE_BATCH = new Bulk("DELETE FROM batches WHERE number = ?number");

    final Tx tx;
    private final News news;
    private final RecentRows recent;
    private final Map<String, PoolRow> pools = new HashMap<>();
    private final Map<Long, BatchRow> batches = new HashMap<>();
    private final Map<String, BatchRow> batchesByKey = new HashMap<>();
    private final Set<String> wantedPools = new HashSet<>();
    private final Set<Long> wantedBatches = new HashSet<>();
    private final Set<String> wantedKeys = new HashSet<>();
    private final Set<String> soughtKeys = new HashSet<>();

    private final Set<PoolRow> changedPools = new LinkedHashSet<>();
    private final Set<BatchRow> changedBatches = new LinkedHashSet<>();
    private final Map<BatchRow, @Nullable Json> newBatches = new LinkedHashMap<>();
    private final List<Bulk.Values> newItems = new ArrayList<>();

    Ledger(Tx tx, News news) {
        this.tx = tx;
        this.news = news;
        recent = tx.remembered(RecentRows.class, RecentRows::new);
    }

    void wantPool(String name) {
        if (pools.containsKey(name)) {
            return;
        }
        PoolRow known = recent.pools.get(name);
        if (known != null) {
            adopt(known);
        } else if (PoolRow.NAME.matcher(name).matches()) {
            wantedPools.add(name);
        }
    }

    void wantBatch(long number) {
        if (batches.containsKey(number)) {
            return;
        }
        BatchRow known = recent.batches.get(number);
        if (known != null) {
            adopt(List.of(known));
        } else {
            wantedBatches.add(number);
        }
    }

    void wantKey(String idempotencyKey) {
        if (soughtKeys.add(idempotencyKey)) {
            wantedKeys.add(idempotencyKey);
        }
    }

    /** Deleted or not. */
    @Nullable
    PoolRow findPool(String name) {
        wantPool(name);
        if (!wantedPools.isEmpty()) {
            PoolTable.named(tx, wantedPools).forEach(this::adopt);
            wantedPools.clear();
        }
        return pools.get(name);
    }

    PoolRow pool(String name) {
        return PoolRow.require(findPool(name), name);
    }

    PoolRow poolOf(BatchRow batch) {
        return Objects.requireNonNull(findPool(batch.spec.pool()), "A pool's row outlasts its batches");
    }

    /** Visible or not. */
    @Nullable
    BatchRow findBatch(long number) {
        wantBatch(number);
        if (!wantedBatches.isEmpty()) {
            adopt(BatchTable.numbered(tx, wantedBatches));
            wantedBatches.clear();
        }
        return batches.get(number);
    }

    BatchRow batch(BatchId id) {
        return BatchRow.require(findBatch(id.number()), id);
    }

    @Nullable
    BatchRow findByKey(String idempotencyKey) {
        wantKey(idempotencyKey);
        adopt(BatchTable.withKeys(tx, wantedKeys));
        wantedKeys.clear();
        BatchRow batch = batchesByKey.get(idempotencyKey);
        return batch != null && batch.presence == BatchRow.Presence.VISIBLE ? batch : null;
    }

    PoolRow adopt(PoolRow pool) {
        PoolRow adopted = pools.computeIfAbsent(pool.name, _ -> pool);
        recent.keep(adopted);
        return adopted;
    }

    /** The working copies of those rows. */
    List<BatchRow> adopt(List<BatchRow> rows) {
        List<BatchRow> adopted = new ArrayList<>(rows.size());
        for (BatchRow row : rows) {
            BatchRow batch = batches.computeIfAbsent(row.number(), _ -> row);
            recent.keep(batch);
            indexByKey(batch);
            adopted.add(batch);
        }
        return adopted;
    }

    /** That pool's batches that have a working copy. */
    List<BatchRow> adopted(PoolRow pool) {
        return batches.values().stream()
                .filter(batch -> batch.spec.pool().equals(pool.name))
                .toList();
    }

    /** Adopts all the pool's batches that have items queued, if that needs no query, as it seldom does in a short line. */
    boolean recallAllQueued(PoolRow pool) {
        List<BatchRow> known = new ArrayList<>();
        long items = 0;
        for (BatchRow batch : recent.batches.values()) {
            if (batch.waiting() > 0
                    && batch.state() != null
                    && !batch.isCancelled()
                    && batch.spec.pool().equals(pool.name)) {
                known.add(batch);
                items += batch.waiting();
            }
        }
        if (items == pool.queued) {
            adopt(known);
        }
        return items == pool.queued;
    }

    List<BatchRow> withClaims(PoolRow pool) {
        adopt(BatchTable.withClaims(tx, pool.name));
        return adopted(pool).stream()
                .filter(batch -> batch.count(Stage.RUNNING) > 0)
                .toList();
    }

    /** At most this many rows of a query on batches can be out of date. */
    int unwritten() {
        return changedBatches.size();
    }

    long nextBatchNumber() {
        if (recent.lastBatchNumber < 0) {
            recent.lastBatchNumber = BatchTable.lastNumber(tx);
        }
        return ++recent.lastBatchNumber;
    }

    void add(BatchRow batch, @Nullable Json csvColumns) {
        adopt(List.of(batch));
        newBatches.put(batch, csvColumns);
    }

    void addItem(BatchRow batch, int position, NewItem item, boolean behindAnother) {
        batch.largestItem = Math.max(batch.largestItem, item.value().bytes().length);
        newItems.add(Bulk.params(
                batch.itemId(position),
                batch.number(),
                position,
                behindAnother ? null : 0L,
                item.lockKey(),
                item.value().bytes()));
    }

    void dropBatches(List<Long> numbers) {
        tx.updateEach(DELETE_BATCH, numbers, Bulk::params);
        numbers.forEach(number -> changedBatches.remove(batches.remove(number)));
        numbers.forEach(recent.batches::remove);
    }

    void dropPool(String name) {
        tx.update("DELETE FROM pools WHERE name = ?", name);
        changedPools.remove(pools.remove(name));
        recent.pools.remove(name);
    }

    /** Marks a pool to be written. */
    void changed(PoolRow pool) {
        changedPools.add(pool);
    }

    /** Changes a batch, and keeps all that depends on it in step: its place in line, its pool's sums and the news. */
    void change(BatchRow batch, Runnable change) {
        PoolRow pool = poolOf(batch);
        News.Before before = News.Before.of(batch);
        Controls controls = Controls.of(batch);
        pool.count(batch, -1);
        change.run();
        batch.settle(tx.now());
        pool.count(batch, 1);

        if (batch.count(Stage.RUNNING) > 0 && !controls.equals(Controls.of(batch))) {
            pool.voidUnsentClaims();
        }
        pool.wakeAt = Math.min(pool.wakeAt, batch.wakeAt);
        pool.needsStep |= pool.queued > 0 && batch.presence != BatchRow.Presence.UPLOADING;
        changed(pool);
        if (!newBatches.containsKey(batch)) {
            changedBatches.add(batch);
        }
        indexByKey(batch);
        news.batchChanged(before, batch, pool);
    }

    /** What a claim was made under. */
    private record Controls(
            boolean mayStartCalls,
            BatchRow.@Nullable Cancel cancel,
            @Nullable Integer concurrency,
            int priority) {
        static Controls of(BatchRow batch) {
            return new Controls(batch.mayStartCalls(), batch.cancel, batch.concurrency, batch.priority);
        }
    }

    Batch view(BatchRow batch) {
        return batch.view(poolOf(batch).settings.limit());
    }

    private void indexByKey(BatchRow batch) {
        if (batch.idempotencyKey != null) {
            batchesByKey.put(batch.idempotencyKey, batch);
        }
    }

    /** Makes the items added so far visible to queries. */
    void writeNewItems() {
        tx.updateEach(INSERT_ITEM, newItems, values -> values);
        newItems.clear();
    }

    /** May be called early, to bring the tables up to date. */
    @Override
    public void flush() {
        writeNewItems();
        BatchTable.update(tx, changedBatches);
        BatchTable.insert(tx, newBatches);
        if (!newBatches.isEmpty()) {
            BatchTable.writeLastNumber(tx, recent.lastBatchNumber);
        }
        PoolTable.writeProgress(tx, changedPools);
        changedPools.forEach(news::poolChanged);
        List.<Collection<?>>of(changedBatches, newBatches.keySet(), changedPools)
                .forEach(Collection::clear);
    }
}
