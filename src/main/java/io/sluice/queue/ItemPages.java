package io.sluice.queue;

import static io.sluice.store.Bulk.params;

import io.sluice.common.Page;
import io.sluice.json.Json;
import io.sluice.store.Bulk;
import io.sluice.store.Row;
import io.sluice.store.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a batch's items in input order. It first finds which, and how large they are, so that a page is bounded. */
public final class ItemPages {
    public static final int PAGE_BYTES = 2 << 20;

    /** No page looks at more rows than this. */
    private static final int SCAN_ROWS = 50_000;

    private static final String FIND = "SELECT position, stage, " + ItemValues.SIZE + " FROM items ";

    private static final Bulk SEEK = new Bulk(FIND + """
            WHERE batch = ?number AND stage = ?number AND position >= ?number AND stage <> 0 AND stage <> 3
            ORDER BY position LIMIT ?number""");
    private static final String SCAN = FIND + "WHERE id >= ? AND id < ? AND (1 << stage) & ? <> 0 ORDER BY id LIMIT ?";
    private static final Bulk AT = new Bulk(FIND + "WHERE id = ?number");
    private static final Bulk LOAD = new Bulk("""
            SELECT position, stage, attempts, %s, status, headers, output, truncated, error, note, started_at, finished_at
            FROM items WHERE id >= ?number AND id <= ?number ORDER BY id""".formatted(ItemValues.VALUE));

    record Found(int position, Stage stage, int bytes) {
        static Found read(Row row) throws SQLException {
            return new Found(row.integer(), Stage.of(row.integer()), row.integer());
        }
    }

    private record Run(int first, int last) {}

    private ItemPages() {}

    /** The stages at which that batch has items shown in those states. No states means all. */
    static List<Stage> stagesShownAs(Set<ItemState> states, BatchRow batch) {
        return Stage.ALL.stream()
                .filter(stage -> states.isEmpty() || states.contains(stage.shown(batch.isCancelled())))
                .filter(stage -> batch.count(stage) > 0 || !batch.hasEnded())
                .toList();
    }

    /** The rows that one page looks at are limited, so it may be short or empty though more follow. */
    public static Page<Item> read(Sql sql, BatchRow batch, Set<ItemState> states, int from, int limit) {
        List<Stage> stages = stagesShownAs(states, batch);
        if (count(batch, stages) == 0) {
            return new Page<>(List.of(), null);
        }
        boolean indexed = stages.stream().allMatch(Stage::isIndexed);
        int end = indexed ? batch.spec.total() : Math.min(from + SCAN_ROWS, batch.spec.total());
        List<Found> found = indexed
                ? seek(sql, batch, stages, from, limit + 1)
                : sql.list(SCAN, Found::read, batch.itemId(from), batch.itemId(end), asBits(stages), limit + 1);
        int taken =
                Math.min(limit, SliceSize.fit(found, Found::bytes, PAGE_BYTES).size());
        List<Item> items = load(sql, batch, runs(found.subList(0, taken)));
        // An item may have changed state between the two queries.
        items.removeIf(item -> !states.isEmpty() && !states.contains(item.state()));
        if (taken < found.size()) {
            return new Page<>(items, Integer.toString(found.get(taken - 1).position()));
        }
        boolean last = end == batch.spec.total() || areAllThatSucceeded(sql, batch, stages, found);
        return new Page<>(items, last ? null : Integer.toString(end - 1));
    }

    /** Null if the batch has no such item, or is just being swept. */
    public static @Nullable Item one(Sql sql, BatchRow batch, int position) {
        List<Item> found = position < 0 || position >= batch.spec.total()
                ? List.of()
                : load(sql, batch, List.of(new Run(position, position)));
        return found.isEmpty() ? null : found.getFirst();
    }

    private static List<Item> load(Sql sql, BatchRow batch, List<Run> runs) {
        Function<Run, Bulk.Values> ends = run -> params(batch.itemId(run.first()), batch.itemId(run.last()));
        Map<Integer, Item.Successor> successors = new HashMap<>();
        if (!runs.isEmpty()
                && Replacements.anyBetween(
                        sql,
                        batch.itemId(runs.getFirst().first()),
                        batch.itemId(runs.getLast().last()))) {
            Replacements.between(sql, runs, ends).stream()
                    .filter(Replacements.Replacement::isInForce)
                    .forEach(it -> successors.putIfAbsent(ItemIds.position(it.item()), it.successor()));
        }
        return sql.listEach(LOAD, runs, ends, row -> item(row, batch.isCancelled(), successors));
    }

    /** Whether the page has every succeeded item, so that it is the last. The count is read again, as it may rise. */
    private static boolean areAllThatSucceeded(Sql sql, BatchRow batch, List<Stage> stages, List<Found> found) {
        return stages.equals(List.of(Stage.SUCCEEDED))
                && found.size() >= count(batch, stages)
                && found.size() == count(BatchTable.require(sql, batch.spec.id()), stages);
    }

    private static int count(BatchRow batch, List<Stage> stages) {
        return stages.stream().mapToInt(batch::count).sum();
    }

    private static int asBits(List<Stage> stages) {
        return stages.stream().mapToInt(stage -> 1 << stage.code).sum();
    }

    /** The first items at those stages, which must all be indexed, from that position on. */
    static List<Found> seek(Sql sql, BatchRow batch, List<Stage> stages, int from, int limit) {
        // A map drops repeats: an item that changes stage between two queries is found by both.
        Map<Integer, Found> found = new TreeMap<>();
        sql.listEach(SEEK, stages, stage -> params(batch.number(), stage.code, from, limit), Found::read)
                .forEach(item -> found.putIfAbsent(item.position(), item));
        return found.values().stream().limit(limit).toList();
    }

    /** The items at those positions, all of which must exist. */
    static List<Found> at(Sql sql, BatchRow batch, List<Integer> positions) {
        return sql.listEach(AT, positions, position -> params(batch.itemId(position)), Found::read);
    }

    private static List<Run> runs(List<Found> found) {
        List<Run> runs = new ArrayList<>();
        for (Found item : found) {
            boolean continues = !runs.isEmpty() && runs.getLast().last() == item.position() - 1;
            runs.add(new Run(continues ? runs.removeLast().first() : item.position(), item.position()));
        }
        return runs;
    }

    private static Item item(Row row, boolean batchCancelled, Map<Integer, Item.Successor> successors)
            throws SQLException {
        int position = row.integer();
        return new Item(
                position,
                Stage.of(row.integer()).shown(batchCancelled),
                row.integer(),
                new Json(row.bytes()),
                row.integerOrNull(),
                Nullables.json(row.bytesOrNull()),
                Nullables.json(row.bytesOrNull()),
                row.flag(),
                row.textOrNull(),
                row.textOrNull(),
                Moment.instant(row.numberOrNull()),
                Moment.instant(row.numberOrNull()),
                successors.get(position));
    }
}
