package io.sluice.queue;

import io.sluice.json.Json;
import io.sluice.store.Bulk;
import io.sluice.store.Roster;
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
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The pools and batches that one transaction touches. Each is read once, changed in memory by any number of commands,
 * and written at the end. Until then the tables are out of date, so rows from a query go through {@link #adopt}.
 */
public final class QueueTx implements Tx.Part {
    private static final Bulk DELETE_BATCH = new Bulk("DELETE FROM batches WHERE number = ?number");

    public final Tx tx;
    private final CommittedChanges changes;
    private final RecentRows recent;
    private final boolean sharedStore;
    private final Predicate<PoolRow> runsHere;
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
    private final UnwrittenItems newItems = new UnwrittenItems();
    private int changeCount;

    QueueTx(Tx tx, CommittedChanges changes, boolean sharedStore, Predicate<PoolRow> runsHere) {
        this.sharedStore = sharedStore;
        this.runsHere = runsHere;
        this.tx = tx;
        this.changes = changes;
        recent = tx.remembered(RecentRows.class, RecentRows::new);
        if (sharedStore) {
            // Another replica's steps change its pools without telling this one, so those rows are read each time.
            recent.keepOnly(runsHere);
        }
    }

    public void wantPool(String name) {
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

    public void wantBatch(long number) {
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

    /** Also finds a pool that has been deleted. */
    @Nullable
    public PoolRow findPool(String name) {
        wantPool(name);
        if (!wantedPools.isEmpty()) {
            PoolTable.named(tx, wantedPools).forEach(this::adopt);
            wantedPools.clear();
        }
        return pools.get(name);
    }

    public PoolRow pool(String name) {
        return PoolRow.require(findPool(name), name);
    }

    PoolRow poolOf(BatchRow batch) {
        return Objects.requireNonNull(findPool(batch.spec.pool()), "A pool's row outlasts its batches");
    }

    /** Also finds a batch that is still being uploaded, or has been deleted. */
    @Nullable
    public BatchRow findBatch(long number) {
        wantBatch(number);
        if (!wantedBatches.isEmpty()) {
            adopt(BatchTable.numbered(tx, wantedBatches));
            wantedBatches.clear();
        }
        return batches.get(number);
    }

    /** For an item that this transaction has read. */
    public BatchRow batchOf(long item) {
        return Objects.requireNonNull(findBatch(ItemIds.batch(item)), "A batch's row outlasts its items");
    }

    public BatchRow batch(BatchId id) {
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

    public PoolRow adopt(PoolRow pool) {
        if (sharedStore && !runsHere.test(pool)) {
            tx.noteOthersRows();
        }
        PoolRow adopted = pools.computeIfAbsent(pool.name, _ -> pool);
        recent.keep(adopted);
        return adopted;
    }

    /** Swaps each row for this transaction's copy, if it has one, and otherwise makes the row that copy. */
    public List<BatchRow> adopt(List<BatchRow> rows) {
        List<BatchRow> adopted = new ArrayList<>(rows.size());
        for (BatchRow row : rows) {
            BatchRow batch = batches.computeIfAbsent(row.number(), _ -> row);
            recent.keep(batch);
            indexByKey(batch);
            adopted.add(batch);
        }
        return adopted;
    }

    /** That pool's batches that this transaction has in memory. */
    public List<BatchRow> adopted(PoolRow pool) {
        return batches.values().stream()
                .filter(batch -> batch.spec.pool().equals(pool.name))
                .toList();
    }

    /** Adopts all the pool's queued batches from {@link RecentRows}, and returns false if some are not there. */
    boolean recallAllQueued(PoolRow pool) {
        List<BatchRow> known = recent.allQueued(pool);
        if (known != null) {
            adopt(known);
        }
        return known != null;
    }

    public List<BatchRow> withClaims(PoolRow pool) {
        adopt(BatchTable.withClaims(tx, pool.name));
        return adopted(pool).stream()
                .filter(batch -> batch.count(Stage.RUNNING) > 0)
                .toList();
    }

    /** How many batches are changed but not yet written. Their rows may be stale, so queries ask for that many more. */
    int unwrittenBatches() {
        return changedBatches.size();
    }

    long nextBatchNumber() {
        return recent.nextBatchNumber(tx);
    }

    void add(BatchRow batch, @Nullable Json csvColumns) {
        adopt(List.of(batch));
        newBatches.put(batch, csvColumns);
        changeCount++;
    }

    /** Makes a pool in memory. {@link PoolTransitions#configure} then stores it. */
    public PoolRow addPool(String name, PoolSettings settings) {
        PoolRow pool = adopt(new PoolRow(name, PoolTable.nextOrdinal(tx), settings));
        change(pool, it -> it.handTo(pool.runnerAmong(Roster.read(tx))));
        return pool;
    }

    void addItem(BatchRow batch, int position, NewItem item, boolean behindAnother, boolean failedBefore) {
        newItems.add(batch, position, item, behindAnother, failedBefore);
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

    int changeCount() {
        return changeCount;
    }

    public void change(PoolRow pool, Consumer<PoolTransitions> change) {
        change.accept(new PoolTransitions(pool, tx));
        changedPools.add(pool);
        changeCount++;
    }

    public void report(Event event) {
        changes.report(event);
    }

    /** Changes a batch and its pool's sums. A change to its {@link BatchControls} makes its unsent claims void. */
    public void change(BatchRow batch, Consumer<BatchTransitions> change) {
        PoolRow row = poolOf(batch);
        CommittedChanges.Before before = CommittedChanges.Before.of(batch);
        BatchControls controls = BatchControls.of(batch);
        change(row, pool -> {
            BatchTransitions transitions = new BatchTransitions(batch, pool, tx);
            long endedAt = batch.finishedAt;
            pool.subtract(batch);
            try {
                change.accept(transitions);
                transitions.derive();
            } finally {
                pool.add(batch);
            }
            if (before.state() != null) {
                int stillFailed = batch.state() == null ? 0 : batch.count(Stage.FAILED);
                pool.forgetFailures(before.counts().failed() - stillFailed, endedAt);
            }
            if ((batch.count(Stage.RUNNING) > 0 || row.hasSlotClaims) && !controls.equals(BatchControls.of(batch))) {
                pool.voidUnsentClaims();
            }
        });
        if (!newBatches.containsKey(batch)) {
            changedBatches.add(batch);
        }
        indexByKey(batch);
        changes.batchChanged(before, batch, row);
    }

    public Batch view(BatchRow batch) {
        return batch.view(poolOf(batch).settings.limit());
    }

    private void indexByKey(BatchRow batch) {
        if (batch.idempotencyKey != null) {
            batchesByKey.put(batch.idempotencyKey, batch);
        }
    }

    /** Makes the items added so far visible to queries. */
    public void writeNewItems() {
        newItems.write(tx);
    }

    /** May be called early, to bring the tables up to date. */
    @Override
    public void flush() {
        writeNewItems();
        BatchTable.update(tx, changedBatches);
        BatchTable.insert(tx, newBatches);
        if (!newBatches.isEmpty()) {
            BatchTable.writeLastNumber(tx, recent.lastBatchNumber());
        }
        PoolTable.writeProgress(tx, changedPools);
        changedPools.forEach(changes::poolChanged);
        changes.reportAmendedEnds();
        List.<Collection<?>>of(changedBatches, newBatches.keySet(), changedPools)
                .forEach(Collection::clear);
    }
}
