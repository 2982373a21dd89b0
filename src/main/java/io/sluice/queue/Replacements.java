package io.sluice.queue;

import static io.sluice.store.Bulk.params;

import io.sluice.store.Bulk;
import io.sluice.store.Row;
import io.sluice.store.Sql;
import io.sluice.store.Tx;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The record that one item was sent anew as another, after which the old one must never be queued again. An upload
 * writes it slice by slice, and it counts according to the new item's batch, so a discarded upload undoes all of it at
 * once.
 */
final class Replacements {
    private static final String STANDING = """
            coalesce((SELECT CASE WHEN presence = 'UPLOADING' THEN 'PENDING' WHEN presence = 'DISCARDED' THEN 'VOID'
                                  WHEN block_deadline IS NOT NULL THEN 'REVOCABLE' END
                      FROM batches WHERE number = by_item / 16777216), 'FINAL')""";
    private static final String COLUMNS = "item, by_item, by_salt, by_pool, " + STANDING;
    private static final Bulk OF_ITEM = Bulk.byNumber(COLUMNS, "replacements", "item");
    private static final Bulk BETWEEN =
            new Bulk("SELECT " + COLUMNS + " FROM replacements WHERE item >= ?number AND item <= ?number");
    private static final String ANY =
            "SELECT item FROM replacements WHERE item >= ? AND item <= ? ORDER BY item LIMIT 1";
    private static final String ANY_IN_FORCE = "SELECT item FROM replacements WHERE item >= ? AND item < ? AND "
            + STANDING + " IN ('REVOCABLE', 'FINAL') LIMIT 1";
    private static final Bulk ADD =
            new Bulk("INSERT INTO replacements VALUES (?number, ?number, ?number, ?text) ON CONFLICT DO NOTHING");
    private static final Bulk DELETE_OF = new Bulk("DELETE FROM replacements WHERE item >= ?number AND item < ?number");
    private static final Bulk DELETE_BY =
            new Bulk("DELETE FROM replacements WHERE by_item >= ?number AND by_item < ?number");

    enum Standing {
        /** The new item is still being uploaded. */
        PENDING,
        /** Its batch has {@code whenFull: block}, and is discarded unless it starts. */
        REVOCABLE,
        FINAL,
        VOID
    }

    record Replacement(long item, long byItem, long bySalt, String byPool, Standing standing) {
        static Replacement read(Row row) throws SQLException {
            return new Replacement(row.number(), row.number(), row.number(), row.text(), Standing.valueOf(row.text()));
        }

        boolean isInForce() {
            return standing == Standing.REVOCABLE || standing == Standing.FINAL;
        }

        Item.Successor successor() {
            return new Item.Successor(
                    new BatchId(ItemIds.batch(byItem), bySalt).toString(), ItemIds.position(byItem), byPool);
        }
    }

    private Replacements() {}

    static List<Replacement> of(Sql sql, Collection<Long> items) {
        return items.isEmpty() || !anyBetween(sql, Collections.min(items), Collections.max(items))
                ? List.of()
                : sql.listEach(OF_ITEM, items, Bulk::params, Replacement::read);
    }

    /** Most batches have no replacement at all, which this shows in one look. */
    static boolean anyBetween(Sql sql, long first, long last) {
        return !sql.list(ANY, Row::number, first, last).isEmpty();
    }

    /** For ranges of ids, each given by its first and its last. */
    static <R> List<Replacement> between(Sql sql, Collection<R> ranges, Function<R, Bulk.Values> ends) {
        return sql.listEach(BETWEEN, ranges, ends, Replacement::read);
    }

    /**
     * Those hits, and the items that replace them, however often. A row that was sent anew under another key or in
     * another pool is still the same payment, so its old key must not come free.
     */
    static List<KeyIndex.Hit> withSuccessors(Sql sql, List<KeyIndex.Hit> hits) {
        Set<KeyIndex.Hit> all = new LinkedHashSet<>(hits);
        for (List<KeyIndex.Hit> latest = hits; !latest.isEmpty(); ) {
            Map<Long, List<Replacement>> byItem =
                    of(sql, latest.stream().map(KeyIndex.Hit::item).distinct().toList()).stream()
                            .collect(Collectors.groupingBy(Replacement::item));
            List<KeyIndex.Hit> next = new ArrayList<>();
            for (KeyIndex.Hit hit : latest) {
                for (Replacement replacement : byItem.getOrDefault(hit.item(), List.of())) {
                    KeyIndex.Hit successor = new KeyIndex.Hit(hit.key(), replacement.byItem(), replacement.byPool());
                    if (all.add(successor)) {
                        next.add(successor);
                    }
                }
            }
            latest = next;
        }
        return List.copyOf(all);
    }

    static boolean anyInForce(Sql sql, long batch) {
        return !sql.list(ANY_IN_FORCE, Row::number, ItemIds.of(batch, 0), ItemIds.of(batch + 1, 0))
                .isEmpty();
    }

    /** Which of those positions are replaced for certain, as far as a read can tell. */
    static Set<Integer> inForce(Sql sql, BatchRow batch, List<Integer> positions) {
        return positionsInForce(of(sql, positions.stream().map(batch::itemId).toList()));
    }

    /**
     * Which of those positions must not be queued or corrected.
     *
     * @throws RivalUpload if that depends on an upload which is under way
     */
    static Set<Integer> among(QueueTx queue, BatchRow batch, List<Integer> positions) {
        queue.flush();
        List<Replacement> found =
                of(queue.tx, positions.stream().map(batch::itemId).toList());
        for (Replacement replacement : found) {
            if (replacement.standing() == Standing.PENDING) {
                throw new RivalUpload(ItemIds.batch(replacement.byItem()));
            }
        }
        return positionsInForce(found);
    }

    private static Set<Integer> positionsInForce(List<Replacement> found) {
        return found.stream()
                .filter(Replacement::isInForce)
                .map(replacement -> ItemIds.position(replacement.item()))
                .collect(Collectors.toSet());
    }

    static void add(Tx tx, BatchRow batch, List<ItemLink> links) {
        tx.updateEach(
                ADD,
                links,
                link -> params(
                        link.earlier(),
                        batch.itemId(link.position()),
                        batch.spec.id().salt(),
                        batch.spec.pool()));
    }

    /** Forgets what replaced the items in those ranges of ids, each of which excludes its end. */
    static void forget(Tx tx, List<Bulk.Values> ranges) {
        tx.updateEach(DELETE_OF, ranges, range -> range);
    }

    /** Forgets what the discarded items in those ranges were to replace. */
    static void undo(Tx tx, List<Bulk.Values> ranges) {
        tx.updateEach(DELETE_BY, ranges, range -> range);
    }
}
