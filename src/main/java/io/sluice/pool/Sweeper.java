package io.sluice.pool;

import io.sluice.store.Bulk;
import io.sluice.store.Chores;
import io.sluice.store.Micros;
import io.sluice.store.Replicas;
import io.sluice.store.Row;
import io.sluice.store.Sql;
import io.sluice.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Frees the room of deleted batches, abandoned uploads, batches past their retention, and deleted pools. */
@Component
final class Sweeper {
    private static final int BATCHES_AT_ONCE = 200;
    private static final Bulk DELETE_ITEMS = new Bulk("DELETE FROM items WHERE id >= ?number AND id < ?number");
    private static final Bulk DELETE_WAITS = new Bulk("DELETE FROM key_waits WHERE item >= ?number AND item < ?number");
    private static final Bulk DELETE_RETRIES = new Bulk("DELETE FROM retries WHERE batch = ?number");
    private static final String SPENT_POOLS = """
            SELECT name FROM pools
            WHERE deleted AND NOT resting AND NOT EXISTS (SELECT 1 FROM batches WHERE pool = pools.name)""";

    private final Store store;
    private final Ledgers ledgers;
    private final Chores chores;
    private final Replicas replicas;
    private final Duration retention;

    Sweeper(Store store, Ledgers ledgers, Chores chores, Replicas replicas, PoolProperties properties) {
        this.store = store;
        this.ledgers = ledgers;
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

    void sweep() {
        SliceSize size = new SliceSize();
        chores.run(
                "sweep batches",
                () -> !store.read(sql -> sweepable(sql, store.now())).isEmpty()
                        && store.writeSlice(tx -> size.run(rows -> sweepSlice(ledgers.of(tx), rows))));
        chores.run(
                "sweep pools",
                () -> !store.read(sql -> sql.list(SPENT_POOLS, Row::text)).isEmpty()
                        && store.writeSlice(tx -> sweepPools(ledgers.of(tx))));
    }

    private static boolean sweepPools(Ledger ledger) {
        ledger.flush();
        List<String> spent = ledger.tx.list(SPENT_POOLS, Row::text);
        spent.forEach(ledger::dropPool);
        return !spent.isEmpty();
    }

    private List<BatchRow> sweepable(Sql sql, long now) {
        List<BatchRow> batches = BatchTable.hidden(sql, 5 * BATCHES_AT_ONCE);
        batches.removeIf(batch -> !isSweepable(batch, now));
        return batches.isEmpty() ? BatchTable.keptSince(sql, now - Micros.of(retention), BATCHES_AT_ONCE) : batches;
    }

    private boolean isSweepable(BatchRow batch, long now) {
        return switch (batch.presence) {
            case UPLOADING -> batch.deadline < now;
            case VISIBLE -> batch.keptFrom != null && batch.keptFrom <= now - Micros.of(retention);
            case DELETED -> true;
        };
    }

    private boolean sweepSlice(Ledger ledger, int rows) {
        ledger.flush();
        List<Bulk.Values> ranges = new ArrayList<>();
        List<Long> emptied = new ArrayList<>();
        int left = rows;
        for (BatchRow batch : ledger.adopt(sweepable(ledger.tx, ledger.tx.now()))) {
            if (left == 0) {
                break;
            }
            if (batch.presence != BatchRow.Presence.DELETED) {
                ledger.change(batch, batch::delete);
            }
            int from = batch.nextPosition;
            int to = Math.min(from + left, batch.spec.total());
            ledger.change(batch, () -> batch.nextPosition = to);
            ranges.add(Bulk.params(batch.itemId(from), batch.itemId(to)));
            left -= to - from;
            if (to == batch.spec.total()) {
                emptied.add(batch.number());
            }
        }
        ledger.tx.updateEach(DELETE_ITEMS, ranges, range -> range);
        ledger.tx.updateEach(DELETE_WAITS, ranges, range -> range);
        ledger.tx.updateEach(DELETE_RETRIES, emptied, Bulk::params);
        ledger.dropBatches(emptied);
        return !ranges.isEmpty();
    }
}
