package io.sluice.queue;

import static io.sluice.store.Bulk.params;

import io.sluice.store.Bulk;
import io.sluice.store.Row;
import io.sluice.store.Sql;
import io.sluice.store.Tx;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The part of a pool's index of {@code itemKey}s that some keys fall in. It says only which items have a key; whether
 * they take it follows from their state, so nothing here changes as items run.
 *
 * <p>With a row for each key, a large upload would rewrite every page of the index, since hashes fall everywhere. So
 * keys are dealt into a fixed number of buckets, and each bucket is a few blocks of many keys. An upload reads each
 * bucket once and writes one block to it.
 */
final class KeyIndex {
    private static final int ENTRY_BYTES = 16;

    /** Small uploads fill a bucket's last block up to this size. PostgreSQL would try to compress a larger row. */
    private static final int FULL_BLOCK_BYTES = 1_600;

    private static final int BLOCKS_PURGED_AT_ONCE = 100;
    private static final int FILTER_WORDS = 64;

    private static final Bulk OF_BUCKET = new Bulk(
            "SELECT place, entries FROM key_blocks WHERE pool = ?text AND place >= ?number AND place < ?number ORDER BY place");
    private static final String AFTER =
            "SELECT place, entries FROM key_blocks WHERE pool = ? AND place > ? ORDER BY place LIMIT ?";
    private static final Bulk INSERT =
            new Bulk("INSERT INTO key_blocks (entries, pool, place) VALUES (?bytes, ?text, ?number)");
    private static final Bulk UPDATE =
            new Bulk("UPDATE key_blocks SET entries = ?bytes WHERE pool = ?text AND place = ?number");
    private static final Bulk DELETE = new Bulk("DELETE FROM key_blocks WHERE pool = ?text AND place = ?number");

    /** An earlier item with the same key, or one that replaces such an item, perhaps in another pool. */
    record Hit(NewKey key, long item, String pool) {}

    private record Block(long place, ByteBuffer entries) {
        static Block read(Row row) throws SQLException {
            return new Block(row.number(), ByteBuffer.wrap(row.bytes()));
        }

        int bucket() {
            return (int) (place >> Integer.SIZE);
        }

        int bytes() {
            return entries.capacity();
        }
    }

    private final String pool;
    private final Map<Integer, List<NewKey>> keys = new LinkedHashMap<>();
    private final Map<Integer, List<Block>> blocks = new HashMap<>();
    private final List<Hit> hits = new ArrayList<>();
    private int cost;

    /** The keys must be sorted. */
    KeyIndex(Sql sql, String pool, List<NewKey> sorted) {
        this.pool = pool;
        for (int start = 0, end = 1; end <= sorted.size(); end++) {
            if (end == sorted.size()
                    || sorted.get(end).bucket() != sorted.get(start).bucket()) {
                keys.put(sorted.get(start).bucket(), sorted.subList(start, end));
                start = end;
            }
        }
        for (Block block : sql.listEach(
                OF_BUCKET,
                keys.keySet(),
                bucket -> params(pool, firstPlace(bucket), firstPlace(bucket + 1)),
                Block::read)) {
            blocks.computeIfAbsent(block.bucket(), _ -> new ArrayList<>()).add(block);
            cost += 1 + block.bytes() / 2_048;
        }
        keys.forEach((bucket, wanted) -> match(wanted, blocks.getOrDefault(bucket, List.of())));
        cost += 3 * keys.size() + 4 * hits.size();
    }

    List<Hit> hits() {
        return hits;
    }

    /** About how much work these keys are, counted in rows read. */
    int cost() {
        return cost;
    }

    private static long firstPlace(int bucket) {
        return (long) bucket << Integer.SIZE;
    }

    /** This sees every key that the pool has, so a table of bits turns nearly all away before the search. */
    private void match(List<NewKey> wanted, List<Block> stored) {
        long[] rests = new long[wanted.size()];
        long[] filter = new long[FILTER_WORDS];
        for (int i = 0; i < rests.length; i++) {
            rests[i] = wanted.get(i).rest();
            filter[filterWord(rests[i])] |= 1L << rests[i];
        }
        for (Block block : stored) {
            for (int at = 0; at < block.bytes(); at += ENTRY_BYTES) {
                long rest = block.entries().getLong(at);
                int found = (filter[filterWord(rest)] & (1L << rest)) == 0 ? -1 : Arrays.binarySearch(rests, rest);
                if (found >= 0) {
                    while (found > 0 && rests[found - 1] == rest) {
                        found--;
                    }
                    hits.add(new Hit(wanted.get(found), block.entries().getLong(at + Long.BYTES), pool));
                }
            }
        }
    }

    private static int filterWord(long rest) {
        return (int) (rest >>> 8) & (FILTER_WORDS - 1);
    }

    /** Adds the keys as those of that batch. Nothing may have written to these buckets since they were read. */
    void add(Tx tx, BatchRow batch) {
        List<Bulk.Values> inserted = new ArrayList<>();
        List<Bulk.Values> updated = new ArrayList<>();
        keys.forEach((bucket, added) -> {
            Block last = blocks.containsKey(bucket) ? blocks.get(bucket).getLast() : null;
            int bytes = added.size() * ENTRY_BYTES;
            if (last != null && last.bytes() + bytes <= FULL_BLOCK_BYTES) {
                updated.add(params(joined(last.entries().array(), added, batch), pool, last.place()));
            } else {
                long place = last == null ? firstPlace(bucket) : last.place() + 1;
                inserted.add(params(joined(new byte[0], added, batch), pool, place));
            }
        });
        tx.updateEach(INSERT, inserted, values -> values);
        tx.updateEach(UPDATE, updated, values -> values);
    }

    private static byte[] joined(byte[] before, List<NewKey> added, BatchRow batch) {
        ByteBuffer entries =
                ByteBuffer.allocate(before.length + added.size() * ENTRY_BYTES).put(before);
        added.forEach(key -> entries.putLong(key.rest()).putLong(batch.itemId(key.position())));
        return entries.array();
    }

    /**
     * Removes those batches' entries from the blocks that follow that place. Returns the last place, or null at the
     * end.
     */
    static @Nullable Long purge(Tx tx, String pool, Set<Long> batches, long after) {
        List<Block> next = tx.list(AFTER, Block::read, pool, after, BLOCKS_PURGED_AT_ONCE);
        List<Bulk.Values> shortened = new ArrayList<>();
        List<Bulk.Values> emptied = new ArrayList<>();
        for (Block block : next) {
            ByteBuffer kept = ByteBuffer.allocate(block.bytes());
            for (int at = 0; at < block.bytes(); at += ENTRY_BYTES) {
                if (!batches.contains(ItemIds.batch(block.entries().getLong(at + Long.BYTES)))) {
                    kept.put(block.entries().array(), at, ENTRY_BYTES);
                }
            }
            if (kept.position() == 0) {
                emptied.add(params(pool, block.place()));
            } else if (kept.hasRemaining()) {
                shortened.add(params(Arrays.copyOf(kept.array(), kept.position()), pool, block.place()));
            }
        }
        tx.updateEach(UPDATE, shortened, values -> values);
        tx.updateEach(DELETE, emptied, values -> values);
        return next.size() < BLOCKS_PURGED_AT_ONCE ? null : next.getLast().place();
    }
}
