package io.sluice.queue;

import io.sluice.json.Json;
import io.sluice.store.Sql;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The rows that the last few transactions used, kept because the next one usually needs them again. */
final class RecentRows {
    private static final int MOST = 256;
    private static final int LARGEST_FUNCTION = 4_096;

    final SequencedMap<String, PoolRow> pools = new LinkedHashMap<>();
    final SequencedMap<Long, BatchRow> batches = new LinkedHashMap<>();

    /** Negative until it has been read. */
    private long lastBatchNumber = -1;

    void keep(PoolRow pool) {
        keep(pools, pool.name, pool, pool.settings.function());
    }

    void keep(BatchRow batch) {
        keep(batches, batch.number(), batch, batch.spec.function());
    }

    /** The pool's batches that have waiting items. Null if some are not kept, which the pool's own sum shows. */
    @Nullable
    List<BatchRow> allQueued(PoolRow pool) {
        List<BatchRow> known = new ArrayList<>();
        long items = 0;
        for (BatchRow batch : batches.values()) {
            if (batch.waiting() > 0
                    && batch.state() != null
                    && !batch.isCancelled()
                    && batch.spec.pool().equals(pool.name)) {
                known.add(batch);
                items += batch.waiting();
            }
        }
        return items == pool.waiting() ? known : null;
    }

    long nextBatchNumber(Sql sql) {
        if (lastBatchNumber < 0) {
            lastBatchNumber = BatchTable.lastNumber(sql);
        }
        return ++lastBatchNumber;
    }

    long lastBatchNumber() {
        return lastBatchNumber;
    }

    /** Forgets the other pools, and their batches. */
    void keepOnly(Predicate<PoolRow> which) {
        pools.values().removeIf(which.negate());
        batches.values().removeIf(batch -> !pools.containsKey(batch.spec.pool()));
    }

    private static <K, R> void keep(SequencedMap<K, R> rows, K key, R row, @Nullable Json function) {
        rows.remove(key);
        if (function == null || function.bytes().length <= LARGEST_FUNCTION) {
            rows.put(key, row);
        }
        if (rows.size() > MOST) {
            rows.pollFirstEntry();
        }
    }
}
