package io.sluice.queue;

import static io.sluice.store.Bulk.params;

import io.sluice.json.Json;
import io.sluice.store.Bulk;
import io.sluice.store.Row;
import io.sluice.store.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.BiConsumer;

/** Reads {@link EarlierItem}s. Within a write, flush the batches first. */
final class EarlierItems {
    private static final int VALUE_BYTES_AT_ONCE = 2 << 20;

    private static final Bulk STORED =
            Bulk.byNumber("id, stage, finished_at, attempts > 0 OR failed_before", "items", "id");
    private static final Bulk KEPT = Bulk.byNumber(
            "id, (SELECT salt FROM keyed_batches WHERE batch = kept_items.id / 16777216), stage, ended_at, values_digest",
            "kept_items",
            "id");
    private static final Bulk VALUE = Bulk.byNumber("id, " + ItemValues.VALUE, "items", "id");

    private EarlierItems() {}

    /** Leaves out those of discarded batches, and those of which nothing is kept. */
    static Map<Long, EarlierItem> withIds(Sql sql, Collection<Long> ids) {
        Map<Long, BatchRow> batches = new HashMap<>();
        BatchTable.toShow(sql, ids.stream().map(ItemIds::batch).distinct().toList())
                .forEach(batch -> batches.put(batch.number(), batch));
        Map<Long, EarlierItem> found = new HashMap<>();
        List<Long> stored = new ArrayList<>();
        for (long id : new TreeSet<>(ids)) {
            BatchRow batch = batches.get(ItemIds.batch(id));
            if (batch != null && batch.presence == BatchRow.Presence.UPLOADING) {
                // Keys are stored before items, so this one may have no row yet.
                found.put(
                        id, new EarlierItem(id, batch.spec.id(), batch.presence, ItemState.QUEUED, 0, false, null, 0));
            } else if (batch != null && batch.presence != BatchRow.Presence.DISCARDED) {
                stored.add(id);
            }
        }
        sql.listEach(STORED, stored, Bulk::params, row -> stored(row, batches))
                .forEach(item -> found.put(item.id(), item));
        // Read last, since a sweep moves items there.
        List<Long> missing = ids.stream().filter(id -> !found.containsKey(id)).toList();
        sql.listEach(KEPT, missing, Bulk::params, EarlierItems::kept).forEach(item -> found.put(item.id(), item));
        return found;
    }

    private static EarlierItem stored(Row row, Map<Long, BatchRow> batches) throws SQLException {
        long id = row.number();
        BatchRow batch = Objects.requireNonNull(batches.get(ItemIds.batch(id)));
        ItemState state = Stage.of(row.integer()).shown(batch.isCancelled());
        return new EarlierItem(
                id,
                batch.spec.id(),
                batch.presence,
                state,
                row.numberOr(Moment.NEVER),
                row.flag(),
                null,
                batch.largestItem);
    }

    private static EarlierItem kept(Row row) throws SQLException {
        long id = row.number();
        BatchId batch = new BatchId(ItemIds.batch(id), row.number());
        ItemState state = Stage.of(row.integer()).shown(false);
        return new EarlierItem(id, batch, BatchRow.Presence.DELETED, state, row.number(), true, row.number(), 0);
    }

    /** The digest of each item's values, by its id. One that has just been swept is left out. */
    static Map<Long, Long> digests(Sql sql, List<EarlierItem> items, ComparedFields fields) {
        Map<Long, Long> digests = new HashMap<>();
        items.forEach(item -> {
            if (item.keptValues() != null) {
                digests.put(item.id(), item.keptValues());
            }
        });
        forEachValue(sql, items, (id, value) -> digests.put(id, fields.digest(value)));
        return digests;
    }

    /** Gives the id and the value of each that still has its value, holding only a few in the heap at once. */
    static void forEachValue(Sql sql, Collection<EarlierItem> items, BiConsumer<Long, Json> action) {
        List<EarlierItem> left =
                items.stream().filter(item -> item.keptValues() == null).toList();
        for (int from = 0; from < left.size(); ) {
            List<EarlierItem> some =
                    SliceSize.fit(left.subList(from, left.size()), EarlierItem::bytes, VALUE_BYTES_AT_ONCE);
            sql.listEach(VALUE, some, item -> params(item.id()), row -> Map.entry(row.number(), new Json(row.bytes())))
                    .forEach(value -> action.accept(value.getKey(), value.getValue()));
            from += some.size();
        }
    }
}
