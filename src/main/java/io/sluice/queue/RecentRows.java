package io.sluice.queue;

import io.sluice.json.Json;
import java.util.LinkedHashMap;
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
    long lastBatchNumber = -1;

    void keep(PoolRow pool) {
        keep(pools, pool.name, pool, pool.settings.function());
    }

    void keep(BatchRow batch) {
        keep(batches, batch.number(), batch, batch.spec.function());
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
