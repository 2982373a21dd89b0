package io.sluice.queue;

import io.sluice.common.Phased;
import io.sluice.store.Bulk;
import io.sluice.store.Chores;
import io.sluice.store.Micros;
import io.sluice.store.Replicas;
import io.sluice.store.Row;
import io.sluice.store.Sql;
import io.sluice.store.Store;
import io.sluice.store.StoreUnavailableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Frees the room of deleted batches, abandoned uploads, batches past their retention, and deleted pools. */
@Component
public final class Sweeper extends Phased {
    private static final Logger log = LoggerFactory.getLogger(Sweeper.class);

    /** Deleting a row costs about a quarter of what changing one does. */
    private static final int ROWS_AT_ONCE = 4 * SliceSize.ROWS;

    private static final Bulk SIZES =
            new Bulk("SELECT " + ItemValues.SIZE + " FROM items WHERE id >= ?number AND id < ?number ORDER BY id");

    private static final int BATCHES_AT_ONCE = 200;
    private static final Bulk DELETE_ITEMS = new Bulk("DELETE FROM items WHERE id >= ?number AND id < ?number");
    private static final Bulk DELETE_VALUES = new Bulk("DELETE FROM large_items WHERE id >= ?number AND id < ?number");
    private static final Bulk DELETE_WAITS = new Bulk("DELETE FROM key_waits WHERE item >= ?number AND item < ?number");
    private static final Bulk DELETE_RETRIES = new Bulk("DELETE FROM retries WHERE batch = ?number");
    private static final String SPENT_POOLS = """
            SELECT name FROM pools
            WHERE deleted AND NOT cooling AND NOT has_slot_claims AND NOT has_permits
              AND NOT EXISTS (SELECT 1 FROM batches WHERE pool = pools.name)
              AND NOT EXISTS (SELECT 1 FROM keyed_batches WHERE pool = pools.name)""";

    private final Store store;
    private final QueueStore queues;
    private final Chores chores;
    private final Replicas replicas;
    private final Duration retention;

    /** How many rows to measure for the next slice. Only a few large ones fit, so measuring more would be a waste. */
    private volatile int lookAhead = SliceSize.ROWS;

    Sweeper(Store store, QueueStore queues, Chores chores, Replicas replicas, QueueSettings properties) {
        super(BACKGROUND);
        this.store = store;
        this.queues = queues;
        this.chores = chores;
        this.replicas = replicas;
        retention = properties.retention();
    }

    @Scheduled(initialDelay = 1_000, fixedRate = 5_000)
    void sweepIfOldest() {
        if (replicas.isOldest()) {
            sweep();
        }
    }

    public void sweep() {
        chores.run("sweep batches", this::sweepSomeBatches);
        chores.run(
                "sweep pools",
                () -> !store.read(sql -> sql.list(SPENT_POOLS, Row::text)).isEmpty()
                        && queues.writeSlice(Sweeper::sweepPools));
    }

    private boolean sweepSomeBatches() {
        return !store.read(sql -> sweepable(sql, store.now())).isEmpty() && queues.writeSlice(this::sweepSlice);
    }

    private static boolean sweepPools(QueueTx queue) {
        queue.flush();
        List<String> spent = queue.tx.list(SPENT_POOLS, Row::text);
        spent.forEach(queue::dropPool);
        return !spent.isEmpty();
    }

    private List<BatchRow> sweepable(Sql sql, long now) {
        List<BatchRow> batches = BatchTable.hidden(sql, 5 * BATCHES_AT_ONCE);
        batches.removeIf(batch -> !isSweepable(batch, now));
        return batches.isEmpty() ? BatchTable.keptSince(sql, now - Micros.of(retention), BATCHES_AT_ONCE) : batches;
    }

    private boolean isSweepable(BatchRow batch, long now) {
        return switch (batch.presence) {
            case UPLOADING -> batch.uploadDeadline < now;
            case VISIBLE -> batch.keptFrom <= now - Micros.of(retention);
            case DELETED, DISCARDED -> true;
        };
    }

    private boolean sweepSlice(QueueTx queue) {
        queue.flush();
        List<KeptKeys.Swept> swept = new ArrayList<>();
        List<BatchRow> batches = queue.adopt(sweepable(queue.tx, queue.tx.now()));
        int left = rowsThatFit(queue.tx, batches);
        for (BatchRow batch : batches) {
            if (left == 0) {
                break;
            }
            int from = batch.sweptTo;
            int to = Math.min(from + left, batch.spec.total());
            queue.change(batch, it -> {
                it.delete();
                it.sweptTo(to);
            });
            swept.add(new KeptKeys.Swept(batch, from, to));
            left -= to - from;
        }
        List<Bulk.Values> ranges = swept.stream().map(KeptKeys.Swept::ids).toList();
        List<Long> emptied = swept.stream()
                .filter(KeptKeys.Swept::isLast)
                .map(it -> it.batch().number())
                .toList();
        KeptKeys.keep(queue.tx, swept);
        Replacements.undo(
                queue.tx,
                swept.stream()
                        .filter(KeptKeys.Swept::neverRan)
                        .map(KeptKeys.Swept::ids)
                        .toList());
        queue.tx.noteErasure();
        queue.tx.updateEach(DELETE_ITEMS, ranges, range -> range);
        queue.tx.updateEach(DELETE_VALUES, ranges, range -> range);
        queue.tx.updateEach(DELETE_WAITS, ranges, range -> range);
        queue.tx.updateEach(DELETE_RETRIES, emptied, Bulk::params);
        queue.dropBatches(emptied);
        return !ranges.isEmpty();
    }

    private int rowsThatFit(Sql sql, List<BatchRow> batches) {
        List<Bulk.Values> ranges = new ArrayList<>();
        int rows = 0;
        for (int i = 0; i < batches.size() && rows < lookAhead; i++) {
            BatchRow batch = batches.get(i);
            int from = batch.sweptTo;
            int to = Math.min(from + lookAhead - rows, batch.spec.total());
            ranges.add(Bulk.params(batch.itemId(from), batch.itemId(to)));
            rows += to - from;
        }
        List<Integer> sizes = sql.listEach(SIZES, ranges, range -> range, Row::integer);
        int fitting = SliceSize.fit(sizes, Integer::intValue, SliceSize.BYTES).size();
        // An abandoned upload has positions without rows. They cost nothing to delete, so they all count as fitting.
        int taken = Math.max(fitting < sizes.size() ? fitting : rows, 1);
        lookAhead = Math.clamp(2L * taken, 64, ROWS_AT_ONCE);
        return taken;
    }

    /** Nobody else can sweep the embedded store, and what was deleted must not stay in its file. */
    @Override
    public void stop() {
        running = false;
        try {
            boolean more = !store.isShared();
            while (more) {
                more = sweepSomeBatches();
            }
        } catch (StoreUnavailableException e) {
            log.warn("Deleted batches stay in the store until the next start: {}", e.detail());
        }
    }
}
