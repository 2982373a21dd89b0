package io.sluice.batch;

import io.sluice.batch.format.SheetLayout;
import io.sluice.common.Caller;
import io.sluice.common.ErrorCode;
import io.sluice.common.Page;
import io.sluice.common.Problem;
import io.sluice.dispatch.Runners;
import io.sluice.queue.Admission;
import io.sluice.queue.Batch;
import io.sluice.queue.BatchId;
import io.sluice.queue.BatchLists;
import io.sluice.queue.BatchRow;
import io.sluice.queue.BatchTable;
import io.sluice.queue.BatchTransitions;
import io.sluice.queue.BatchWatch;
import io.sluice.queue.CancelItems;
import io.sluice.queue.Expiry;
import io.sluice.queue.Idempotency;
import io.sluice.queue.Indexes;
import io.sluice.queue.Item;
import io.sluice.queue.ItemHistory;
import io.sluice.queue.ItemPages;
import io.sluice.queue.ItemState;
import io.sluice.queue.KeyLookup;
import io.sluice.queue.NewBatch;
import io.sluice.queue.NewItem;
import io.sluice.queue.PoolRow;
import io.sluice.queue.PoolTable;
import io.sluice.queue.Precondition;
import io.sluice.queue.QueueStore;
import io.sluice.queue.Resolution;
import io.sluice.queue.Resolve;
import io.sluice.queue.Retry;
import io.sluice.queue.Safeguards;
import io.sluice.queue.SlicedChange;
import io.sluice.queue.Sweeper;
import io.sluice.queue.Upload;
import io.sluice.store.Disk;
import io.sluice.store.Store;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** The operations on batches. Refusals are thrown as {@link Problem}s, and the controllers check rights. */
@Service
public record BatchService(
        Store store, Disk disk, QueueStore queues, BatchWatch watch, Runners runners, Sweeper sweeper) {
    /**
     * The batch that this same request made before. This is a write, as a read could see one that no standby has yet.
     */
    @Nullable
    Batch findRepeat(Idempotency idempotency) {
        return queues.<@Nullable Batch>write(queue -> Upload.findRepeat(queue, idempotency));
    }

    boolean isKeyTaken(String idempotencyKey) {
        return queues.write(queue -> Upload.isKeyTaken(queue, idempotencyKey));
    }

    /** Refuses what {@link #submit} would refuse just now. */
    void checkRoom(NewBatch batch) {
        disk.requireRoom();
        PoolRow pool = store.read(sql -> PoolRow.require(PoolTable.find(sql, batch.pool()), batch.pool()));
        Expiry.requireUsable(batch.expiresAt(), batch.startAt(), store.now());
        Admission.require(pool, batch, store.now());
    }

    /** Stores the batch whole. If the iterator throws, nothing is stored. */
    public Batch submit(NewBatch batch, Iterator<NewItem> items, Safeguards safeguards) {
        return new Upload(store, disk, queues, watch, batch, safeguards).run(items);
    }

    public Batch get(String id) {
        return find(id).orElseThrow(BatchId::notFound);
    }

    Optional<Batch> find(String id) {
        return store
                .read(sql -> BatchLists.numbered(sql, List.of(BatchId.parse(id).number())))
                .stream()
                .filter(batch -> batch.id().equals(id))
                .findFirst();
    }

    /** Refuses a caller who may not use the batch's pool. */
    Batch get(String id, Caller caller) {
        Batch batch = get(id);
        caller.requirePool(batch.pool());
        return batch;
    }

    /** How the batch's items were read; null if there is no such batch. */
    @Nullable
    SheetLayout layout(String id) {
        BatchId batch = BatchId.parse(id);
        return store.<@Nullable SheetLayout>read(sql -> sql.first(
                "SELECT csv_columns FROM batches WHERE number = ? AND salt = ?",
                row -> SheetLayout.of(row.bytesOrNull()),
                batch.number(),
                batch.salt()));
    }

    Page<Batch> list(BatchLists.Filter filter, @Nullable String after, int limit) {
        long before = after == null ? Long.MAX_VALUE : cursor(after);
        return store.read(sql -> BatchLists.newest(sql, filter, before, limit));
    }

    /** In input order; no states means all. A page is also limited in bytes, so a short one need not be the last. */
    public Page<Item> items(String id, Set<ItemState> states, @Nullable String after, int limit) {
        BatchId batch = BatchId.parse(id);
        int from = after == null ? 0 : (int) Math.min(cursor(after) + 1, NewBatch.MAX_ITEMS);
        return store.read(sql -> {
            Page<Item> page = ItemPages.read(sql, BatchTable.require(sql, batch), states, from, limit);
            // Checked again: a batch deleted during the read would give a short page that looks like the last.
            BatchTable.require(sql, batch);
            return page;
        });
    }

    ItemWithHistory item(String id, int index, Caller caller) {
        BatchId batchId = BatchId.parse(id);
        return store.read(sql -> {
            BatchRow batch = BatchTable.require(sql, batchId);
            Item item = ItemPages.one(sql, batch, index);
            if (item == null) {
                throw new Problem(
                        ErrorCode.NOT_FOUND,
                        "This batch has %d items, whose indexes begin at 0.".formatted(batch.spec.total()));
            }
            return new ItemWithHistory(item.shownTo(caller), ItemHistory.of(sql, batch, item));
        });
    }

    /** Newest first. A pool without an {@code itemKey} is refused, as an empty list would read as "never sent". */
    Page<KeyLookup.ItemInBatch> itemsWithKey(String pool, String key, @Nullable String after, int limit) {
        long before = after == null ? Long.MAX_VALUE : cursor(after);
        return store.read(sql -> {
            if (PoolRow.require(PoolTable.find(sql, pool), pool)
                            .settings()
                            .keys()
                            .template()
                    == null) {
                throw Problem.badRequest(
                        "The pool \"%s\" has no itemKey. Search its batches with /batches/{id}/items?q= instead."
                                .formatted(pool));
            }
            return KeyLookup.page(sql, pool, key, before, limit);
        });
    }

    private static long cursor(String after) {
        if (!after.matches("[0-9]{1,18}")) {
            throw Page.badCursor();
        }
        return Long.parseLong(after);
    }

    /** Ends the wait of {@code whenFull: block}: returns the batch if it has started, or else drops it and throws. */
    Batch withdrawUnlessStarted(String id) {
        BatchId batchId = BatchId.parse(id);
        Batch started = queues.<@Nullable Batch>write(queue -> {
            BatchRow batch = queue.findBatch(batchId.number());
            if (batch == null || batch.state() == null || !batch.spec.id().equals(batchId)) {
                return null;
            } else if (batch.isBlocking()) {
                queue.change(batch, BatchTransitions::withdraw);
                return null;
            }
            return queue.view(batch);
        });
        if (started == null) {
            throw Admission.poolFull("No slot came free within blockFor, so the batch was dropped and will not run.");
        }
        return started;
    }

    public Batch pause(String id) {
        return change(id, batch -> batch.pause(BatchRow.PAUSED_ON_REQUEST));
    }

    public Batch resume(String id) {
        return change(id, BatchTransitions::resume);
    }

    public Batch cancel(String id, Caller caller) {
        return change(id, batch -> batch.cancel(BatchRow.Cancel.LET_CALLS_FINISH, caller.name()));
    }

    /** Returns only once none of those items can start. The indexes must exist and be in ascending order. */
    public Batch cancel(String id, List<Integer> indexes, Caller caller) {
        return afterVoidClaims(new SlicedChange(store, queues, BatchId.parse(id), null)
                .run(new CancelItems(new Indexes(indexes)), Precondition.NONE, caller.name()));
    }

    /** Null leaves a setting as it is. */
    public Batch adjust(
            String id, @Nullable Integer concurrency, @Nullable Integer priority, @Nullable Instant expiresAt) {
        return change(id, batch -> {
            batch.adjust(concurrency, priority);
            if (expiresAt != null) {
                batch.expireAt(expiresAt);
            }
        });
    }

    /** Returns only once no call can start that was claimed before the change. */
    private Batch change(String id, Consumer<BatchTransitions> change) {
        BatchId batchId = BatchId.parse(id);
        return afterVoidClaims(queues.write(queue -> {
            BatchRow batch = queue.batch(batchId);
            queue.change(batch, change);
            return queue.view(batch);
        }));
    }

    private Batch afterVoidClaims(Batch changed) {
        if (changed.counts().running() + changed.counts().confirming() == 0) {
            return changed;
        }
        runners.awaitVoidClaims(changed.pool());
        return get(changed.id());
    }

    public Batch retry(String id, Retry retry, Precondition seen, @Nullable Idempotency idempotency, Caller caller) {
        return new SlicedChange(store, queues, BatchId.parse(id), idempotency).run(retry, seen, caller.name());
    }

    public Batch resolve(
            String id, Resolution resolution, Precondition seen, @Nullable Idempotency idempotency, Caller caller) {
        return new SlicedChange(store, queues, BatchId.parse(id), idempotency)
                .run(new Resolve(resolution), seen, caller.name());
    }

    /** The batch is invisible when this returns. Its rows are deleted in the background. */
    public void delete(String id, Precondition seen) {
        BatchId batchId = BatchId.parse(id);
        queues.write(queue -> {
            BatchRow batch = queue.batch(batchId);
            seen.require(queue.tx, batch, 0);
            queue.change(batch, BatchTransitions::delete);
            return true;
        });
        Thread.startVirtualThread(sweeper::sweep);
    }
}
