package io.sluice.lock;

import io.sluice.store.KeptRows;
import java.util.List;

/**
 * One key as it is committed.
 *
 * @param front the first places of its line, in order
 * @param wholeLine whether there are no places behind those
 * @param lowestFence no hold that the key has now or gets later has a fence below this. A query that begins there skips
 *     the key's deleted rows, which PostgreSQL cannot clear away while a snapshot is open.
 */
record StoredLock(String key, List<Hold> holds, List<PlaceInLine> front, boolean wholeLine, long lowestFence)
        implements KeptRows {
    static StoredLock free(String key, long lowestFence) {
        return new StoredLock(key, List.of(), List.of(), true, lowestFence);
    }

    @Override
    public int count() {
        return holds.size() + front.size();
    }
}
