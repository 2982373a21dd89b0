package io.sluice.queue;

import static io.sluice.store.Bulk.params;

import io.sluice.json.Json;
import io.sluice.store.Bulk;
import io.sluice.store.Chores;
import io.sluice.store.Replicas;
import io.sluice.store.Row;
import io.sluice.store.Store;
import io.sluice.store.Tx;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Keeps the {@code itemKey}s of a batch that is swept, without any of its text, and removes them after their retention.
 */
@Component
public record KeptKeys(Store store, Chores chores, Replicas replicas) {
    private static final int BATCHES_AT_ONCE = 100_000;
    private static final int ROWS_AT_ONCE = 2_000;

    private static final Bulk NOTE = new Bulk("""
            INSERT INTO keyed_batches (batch, salt, pool, compared_fields) VALUES (?number, ?number, ?text, ?bytes)""");
    private static final Bulk FIELDS =
            new Bulk("SELECT batch, compared_fields FROM keyed_batches WHERE batch = ?number");
    private static final Bulk REPLACES_ANY = new Bulk("""
            SELECT by_item FROM replacements WHERE by_item >= ?number AND by_item < ?number
            ORDER BY by_item LIMIT 1""");
    private static final Bulk WORTH_KEEPING = new Bulk("""
            SELECT id, stage, finished_at, %s FROM items
            WHERE id >= ?number AND id < ?number
              AND (attempts > 0 OR failed_before OR stage + 0 NOT IN (0, 6)
                   OR (SELECT by_item FROM replacements WHERE replacements.item = items.id LIMIT 1) IS NOT NULL)""".formatted(ItemValues.VALUE));
    private static final Bulk KEEP = new Bulk("INSERT INTO kept_items VALUES (?number, ?number, ?number, ?number)");
    private static final Bulk NOTE_SWEPT =
            new Bulk("UPDATE keyed_batches SET swept_at = ?number WHERE batch = ?number");
    private static final String EXPIRED =
            "SELECT batch FROM keyed_batches WHERE pool = ? AND swept_at <= ? ORDER BY swept_at LIMIT ?";
    private static final Bulk SOME_KEPT =
            new Bulk("SELECT id FROM kept_items WHERE id >= ?number AND id < ?number ORDER BY id LIMIT ?number");
    private static final Bulk FORGET_ITEMS = new Bulk("DELETE FROM kept_items WHERE id >= ?number AND id < ?number");
    private static final Bulk FORGET_BATCH = new Bulk("DELETE FROM keyed_batches WHERE batch = ?number");

    /** The positions of a deleted or discarded batch that one slice sweeps. */
    record Swept(BatchRow batch, int from, int to) {
        Bulk.Values ids() {
            return params(batch.itemId(from), batch.itemId(to));
        }

        boolean isLast() {
            return to == batch.spec.total();
        }

        boolean neverRan() {
            return batch.presence == BatchRow.Presence.DISCARDED;
        }
    }

    /** Call it before the batch's first key is stored. */
    static void note(Tx tx, BatchRow batch, ComparedFields fields) {
        tx.updateEach(
                NOTE,
                List.of(batch.spec),
                spec -> params(spec.id().number(), spec.id().salt(), spec.pool(), fields.toStore()));
    }

    /** Call it before those items are deleted. What replaced an item with a key is kept for as long as that key. */
    static void keep(Tx tx, List<Swept> swept) {
        Map<Long, ComparedFields> fields = new HashMap<>();
        tx.listEach(FIELDS, swept, it -> params(it.batch().number()), row -> Map.entry(row.number(), row.bytes()))
                .forEach(found -> fields.put(found.getKey(), ComparedFields.read(found.getValue())));
        noteSuccessors(tx, swept, fields);
        List<Swept> keyed = swept.stream()
                .filter(it -> fields.containsKey(it.batch().number()))
                .toList();
        List<Bulk.Values> kept = tx.listEach(
                WORTH_KEEPING,
                keyed.stream().filter(it -> !it.neverRan()).toList(),
                Swept::ids,
                row -> kept(row, fields, tx.now()));
        tx.updateEach(KEEP, kept, values -> values);
        Replacements.forget(
                tx,
                swept.stream()
                        .filter(it -> !fields.containsKey(it.batch().number()))
                        .map(Swept::ids)
                        .toList());
        tx.updateEach(
                NOTE_SWEPT,
                keyed.stream().filter(Swept::isLast).toList(),
                it -> params(it.neverRan() ? 0 : tx.now(), it.batch().number()));
    }

    /** An item without a key decides for the key of one that it replaces, so its batch is kept like one with keys. */
    private static void noteSuccessors(Tx tx, List<Swept> swept, Map<Long, ComparedFields> fields) {
        List<Swept> unkeyed = swept.stream()
                .filter(it -> !it.neverRan() && !fields.containsKey(it.batch().number()))
                .toList();
        Set<Long> replacing =
                new HashSet<>(tx.listEach(REPLACES_ANY, unkeyed, Swept::ids, row -> ItemIds.batch(row.number())));
        for (Swept it : unkeyed) {
            if (replacing.contains(it.batch().number())) {
                note(tx, it.batch(), ComparedFields.WHOLE_ITEM);
                fields.put(it.batch().number(), ComparedFields.WHOLE_ITEM);
            }
        }
    }

    /** The batch has ended, so an item that still waits was cancelled with it. */
    private static Bulk.Values kept(Row row, Map<Long, ComparedFields> fields, long now) throws SQLException {
        long id = row.number();
        Stage stage = Stage.of(row.integer()).whenCancelled();
        long finishedAt = row.numberOr(now);
        long values = Objects.requireNonNull(fields.get(ItemIds.batch(id))).digest(new Json(row.bytes()));
        return params(id, stage.code, stage == Stage.SUCCEEDED ? finishedAt : now, values);
    }

    /**
     * A key stops counting the moment that its retention ends. Freeing its room means reading its pool's whole index,
     * so that is done seldom.
     */
    @Scheduled(initialDelay = 10, fixedRate = 60, timeUnit = TimeUnit.MINUTES)
    void purgeIfOldest() {
        if (replicas.isOldest()) {
            purge();
        }
    }

    public void purge() {
        chores.runOnce(
                "purge item keys",
                () -> store.read(sql -> sql.list(
                                "SELECT name, item_key_retention FROM pools",
                                row -> Map.entry(row.text(), row.number())))
                        .forEach(pool -> purge(pool.getKey(), store.now() - pool.getValue())));
    }

    private void purge(String pool, long sweptBefore) {
        List<Long> expired;
        do {
            expired = store.read(sql -> sql.list(EXPIRED, Row::number, pool, sweptBefore, BATCHES_AT_ONCE));
            Set<Long> batches = new HashSet<>(expired);
            for (Long place = batches.isEmpty() ? null : Long.valueOf(-1); place != null; ) {
                long after = place;
                place = store.<@Nullable Long>writeSlice(tx -> KeyIndex.purge(tx, pool, batches, after));
            }
            for (int done = 0; done < expired.size(); ) {
                List<Long> next = expired.subList(done, Math.min(done + SliceSize.ROWS, expired.size()));
                done += store.writeSlice(tx -> forget(tx, next));
            }
        } while (expired.size() == BATCHES_AT_ONCE);
    }

    /** Deletes one slice of what is kept of those batches, and returns how many of them are now wholly gone. */
    private static int forget(Tx tx, List<Long> batches) {
        int gone = 0;
        for (int left = ROWS_AT_ONCE; gone < batches.size() && left > 0; ) {
            long batch = batches.get(gone);
            int most = left;
            List<Long> ids = tx.listEach(
                    SOME_KEPT,
                    List.of(batch),
                    it -> params(ItemIds.of(it, 0), ItemIds.of(it + 1, 0), most),
                    Row::number);
            if (!ids.isEmpty()) {
                List<Bulk.Values> range = List.of(params(ids.getFirst(), ids.getLast() + 1));
                tx.updateEach(FORGET_ITEMS, range, it -> it);
                Replacements.forget(tx, range);
            }
            gone += ids.size() < most ? 1 : 0;
            // Each batch costs a round trip, which is worth many rows.
            left -= ids.size() + 50;
        }
        tx.updateEach(FORGET_BATCH, batches.subList(0, gone), Bulk::params);
        return gone;
    }
}
