package io.sluice.queue;

import static io.sluice.store.Bulk.params;

import io.sluice.common.Page;
import io.sluice.json.Json;
import io.sluice.store.Bulk;
import io.sluice.store.Row;
import io.sluice.store.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** Reads a batch's items in input order. It first finds which, and how large they are, so that a page is bounded. */
public final class ItemPages {
    private static final int PAGE_BYTES = 2 << 20;

    /** No one statement, and no page, looks at more rows than this. */
    private static final int SCAN_ROWS = 50_000;

    private static final Bulk SEEK = new Bulk("""
            SELECT position, stage, length(item) + coalesce(length(output), 0) FROM items
            WHERE batch = ?number AND stage = ?number AND position >= ?number AND stage <> 0 AND stage <> 3
            ORDER BY position LIMIT ?number""");
    private static final String SCAN = """
            SELECT position, stage, length(item) + coalesce(length(output), 0) FROM items
            WHERE id >= ? AND id < ? AND (1 << stage) & ? <> 0
            ORDER BY id LIMIT ?""";
    private static final Bulk AT = new Bulk(
            "SELECT position, stage, length(item) + coalesce(length(output), 0) FROM items WHERE id = ?number");
    private static final Bulk LOAD = new Bulk("""
            SELECT position, stage, attempts, item, status, output, truncated, error, note, started_at, finished_at
            FROM items WHERE id >= ?number AND id <= ?number ORDER BY id""");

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

    /** A page has bounded work too, so it may be short or empty though more follow. */
    public static Page<Item> read(Sql sql, BatchRow batch, Set<ItemState> states, int from, int limit) {
        List<Stage> stages = stagesShownAs(states, batch);
        if (count(batch, stages) == 0) {
            return new Page<>(List.of(), null);
        }
        int end = areIndexed(stages) ? batch.spec.total() : Math.min(from + SCAN_ROWS, batch.spec.total());
        List<Found> found = findBefore(sql, batch, stages, from, end, limit + 1);
        int taken = 0;
        for (int bytes = 0; taken < Math.min(limit, found.size()) && bytes < PAGE_BYTES; taken++) {
            bytes += found.get(taken).bytes();
        }
        List<Item> items = sql.listEach(
                LOAD,
                runs(found.subList(0, taken)),
                run -> params(batch.itemId(run.first()), batch.itemId(run.last())),
                row -> item(row, batch.isCancelled()));
        // An item may have changed state between the two queries.
        items.removeIf(item -> !states.isEmpty() && !states.contains(item.state()));
        if (taken < found.size()) {
            return new Page<>(items, Integer.toString(found.get(taken - 1).position()));
        }
        boolean last = end == batch.spec.total() || areAllThatSucceeded(sql, batch, stages, found);
        return new Page<>(items, last ? null : Integer.toString(end - 1));
    }

    /** Whether the page has every succeeded item, so that no empty pages need follow. More may just have succeeded. */
    private static boolean areAllThatSucceeded(Sql sql, BatchRow batch, List<Stage> stages, List<Found> found) {
        return stages.equals(List.of(Stage.SUCCEEDED))
                && found.size() >= count(batch, stages)
                && found.size() == count(BatchTable.require(sql, batch.spec.id()), stages);
    }

    private static int count(BatchRow batch, List<Stage> stages) {
        return stages.stream().mapToInt(batch::count).sum();
    }

    private static boolean areIndexed(List<Stage> stages) {
        return stages.stream().allMatch(Stage::isIndexed);
    }

    /** The first items at those stages, from that position on. */
    static List<Found> find(Sql sql, BatchRow batch, List<Stage> stages, int from, int limit) {
        return findBefore(sql, batch, stages, from, batch.spec.total(), limit);
    }

    /** Only a scan stops at {@code end}. Indexed stages are quick to find, however far off they are. */
    private static List<Found> findBefore(Sql sql, BatchRow batch, List<Stage> stages, int from, int end, int limit) {
        if (areIndexed(stages)) {
            List<Found> found =
                    sql.listEach(SEEK, stages, stage -> params(batch.number(), stage.code, from, limit), Found::read);
            found.sort(Comparator.comparingInt(Found::position));
            return withoutRepeats(found, limit);
        }
        int wanted = stages.stream().mapToInt(stage -> 1 << stage.code).sum();
        List<Found> found = new ArrayList<>();
        for (int start = from; start < end && found.size() < limit; start += SCAN_ROWS) {
            found.addAll(sql.list(
                    SCAN,
                    Found::read,
                    batch.itemId(start),
                    batch.itemId(start + SCAN_ROWS),
                    wanted,
                    limit - found.size()));
        }
        return found;
    }

    /** The items at those positions, all of which must exist. */
    static List<Found> at(Sql sql, BatchRow batch, List<Integer> positions) {
        return sql.listEach(AT, positions, position -> params(batch.itemId(position)), Found::read);
    }

    /** An item that changed stage between two queries was found by both. */
    private static List<Found> withoutRepeats(List<Found> sorted, int limit) {
        List<Found> distinct = new ArrayList<>();
        for (Found item : sorted) {
            if (distinct.size() < limit
                    && (distinct.isEmpty() || distinct.getLast().position() != item.position())) {
                distinct.add(item);
            }
        }
        return distinct;
    }

    private static List<Run> runs(List<Found> found) {
        List<Run> runs = new ArrayList<>();
        for (Found item : found) {
            boolean continues = !runs.isEmpty() && runs.getLast().last() == item.position() - 1;
            runs.add(new Run(continues ? runs.removeLast().first() : item.position(), item.position()));
        }
        return runs;
    }

    private static Item item(Row row, boolean batchCancelled) throws SQLException {
        return new Item(
                row.integer(),
                Stage.of(row.integer()).shown(batchCancelled),
                row.integer(),
                new Json(row.bytes()),
                row.integerOrNull(),
                Nullables.json(row.bytesOrNull()),
                row.flag(),
                row.textOrNull(),
                row.textOrNull(),
                Moment.instant(row.numberOrNull()),
                Moment.instant(row.numberOrNull()));
    }
}
