package io.sluice.store;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * What the writer knows of the store from earlier transactions on its connection, as of the commit {@link #lastNumber}.
 * Only the writer's thread uses it.
 */
final class Memory {
    static final long UNKNOWN = -1;

    /** A few megabytes, at the usual size of a lock's row. */
    private static final int MOST_ROWS = 20_000;

    /** See {@link Tx#remembered}. */
    final Map<Class<?>, Object> remembered = new HashMap<>();

    long lastNumber = UNKNOWN;

    /** Set when another replica's commit is seen. */
    boolean othersHaveWritten;

    /** By the hash of the name, which is all that other replicas say of what they changed. The newest comes last. */
    private final SequencedMap<Integer, Entry> kept = new LinkedHashMap<>();

    private int rows;
    private long era;

    private record Entry(String name, KeptRows rows, long era) {}

    /** The rows as they were last kept. They may be out of date. */
    @Nullable
    KeptRows last(String name) {
        Entry entry = kept.get(name.hashCode());
        return entry != null && entry.name.equals(name) ? entry.rows : null;
    }

    @Nullable
    KeptRows current(String name) {
        Entry entry = kept.get(name.hashCode());
        return entry != null && entry.era == era && entry.name.equals(name) ? entry.rows : null;
    }

    void keep(String name, KeptRows fresh) {
        Entry before = kept.putLast(name.hashCode(), new Entry(name, fresh, era));
        rows += weight(fresh) - (before == null ? 0 : weight(before.rows));
        while (rows > MOST_ROWS) {
            rows -= weight(kept.pollFirstEntry().getValue().rows);
        }
    }

    private static int weight(KeptRows rows) {
        return Math.max(1, rows.count());
    }

    void outdate(int hash) {
        kept.computeIfPresent(hash, (_, entry) -> new Entry(entry.name, entry.rows, era - 1));
    }

    void outdateAll() {
        era++;
        remembered.clear();
    }
}
