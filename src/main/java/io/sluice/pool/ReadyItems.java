package io.sluice.pool;

import static io.sluice.store.Bulk.params;

import io.sluice.function.Json;
import io.sluice.store.Bulk;
import io.sluice.store.Row;
import io.sluice.store.Tx;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds batches' next items: first those whose time has come, such as retries, then fresh ones in input order. Fresh
 * items need no index, as each batch remembers how far it has got through them.
 */
final class ReadyItems {
    /** The most rows passed over in one look for fresh items; they can all be waiting behind one lock key. */
    private static final int FRESH_WINDOW = 5_000;

    private static final String SELECT =
            "SELECT id, stage, ready_at, attempts, attempt_base, repeats, lock_key, item FROM items ";
    private static final Bulk DUE = new Bulk(SELECT + """
            WHERE batch = ?number AND ready_at >= ?number AND ready_at <= ?number AND ready_at > 0
            ORDER BY ready_at, position LIMIT ?number""");
    private static final Bulk LAST_DUE = new Bulk(SELECT + """
            WHERE batch = ?number AND ready_at <= ?number AND ready_at > 0 ORDER BY ready_at DESC LIMIT 1""");
    private static final Bulk FRESH =
            new Bulk(SELECT + "WHERE id >= ?number AND id < ?number AND ready_at = 0 ORDER BY id LIMIT ?number");
    private static final Bulk NEXT_DUE = new Bulk("""
            SELECT batch, ready_at FROM items WHERE batch = ?number AND ready_at > ?number AND ready_at > 0
            ORDER BY ready_at LIMIT 1""");

    record Ready(
            long id,
            Stage stage,
            long readyAt,
            int attempts,
            int attemptBase,
            boolean repeats,
            @Nullable String lockKey,
            Json item) {
        static Ready read(Row row) throws SQLException {
            return new Ready(
                    row.number(),
                    Stage.of(row.integer()),
                    row.number(),
                    row.integer(),
                    row.integer(),
                    row.flag(),
                    row.textOrNull(),
                    new Json(row.bytes()));
        }
    }

    /** A batch's next items, and where to look after them. The taker must claim each, or give it a new ready time. */
    static final class Taking {
        final BatchRow batch;
        final List<Ready> items = new ArrayList<>();
        private final int wanted;
        long dueAt;
        int nextPosition;

        private Taking(BatchRow batch, int wanted) {
            this.batch = batch;
            this.wanted = wanted;
            dueAt = batch.dueAt;
            nextPosition = batch.nextPosition;
        }

        private int missing() {
            return wanted - items.size();
        }

        private int windowEnd() {
            return Math.min(batch.nextPosition + FRESH_WINDOW, batch.spec.total());
        }
    }

    private ReadyItems() {}

    /**
     * A batch that is {@code probing} takes the item that came due last. Its probes then follow up on one item, which
     * soon tells a backend that refuses every item at first from one that is down.
     */
    static List<Taking> take(Tx tx, Map<BatchRow, Integer> wanted, Predicate<BatchRow> probing) {
        List<Taking> all = new ArrayList<>();
        Map<Long, Taking> byNumber = new HashMap<>();
        wanted.forEach((batch, count) -> {
            all.add(new Taking(batch, count));
            byNumber.put(batch.number(), all.getLast());
        });
        List<Taking> due =
                all.stream().filter(taking -> taking.dueAt <= tx.now()).toList();
        tx.listEach(
                        LAST_DUE,
                        due.stream()
                                .filter(taking -> taking.wanted == 1 && probing.test(taking.batch))
                                .toList(),
                        taking -> params(taking.batch.number(), tx.now()),
                        Ready::read)
                .forEach(item -> owner(byNumber, ItemIds.batch(item.id())).items.add(item));
        takeDue(tx, due.stream().filter(taking -> taking.items.isEmpty()).toList(), byNumber);
        takeFresh(
                tx,
                all.stream()
                        .filter(taking -> taking.missing() > 0 && taking.batch.hasFreshItems())
                        .toList(),
                byNumber);
        return all;
    }

    private static void takeDue(Tx tx, List<Taking> takings, Map<Long, Taking> byNumber) {
        for (Ready item : tx.listEach(
                DUE,
                takings,
                taking -> params(taking.batch.number(), taking.dueAt, tx.now(), taking.wanted),
                Ready::read)) {
            Taking taking = owner(byNumber, ItemIds.batch(item.id()));
            taking.items.add(item);
            taking.dueAt = item.readyAt();
        }
        List<Taking> drained =
                takings.stream().filter(taking -> taking.missing() > 0).toList();
        drained.forEach(taking -> taking.dueAt = Times.NEVER);
        tx.listEach(
                        NEXT_DUE,
                        drained,
                        taking -> params(taking.batch.number(), tx.now()),
                        row -> Map.entry(row.number(), row.number()))
                .forEach(next -> owner(byNumber, next.getKey()).dueAt = next.getValue());
    }

    private static void takeFresh(Tx tx, List<Taking> takings, Map<Long, Taking> byNumber) {
        List<Ready> fresh = tx.listEach(
                FRESH,
                takings,
                taking -> params(
                        taking.batch.itemId(taking.nextPosition),
                        taking.batch.itemId(taking.windowEnd()),
                        taking.missing()),
                Ready::read);
        fresh.forEach(item -> owner(byNumber, ItemIds.batch(item.id())).items.add(item));
        for (Taking taking : takings) {
            taking.nextPosition = taking.missing() > 0
                    ? taking.windowEnd()
                    : ItemIds.position(taking.items.getLast().id()) + 1;
        }
    }

    private static Taking owner(Map<Long, Taking> byNumber, long batch) {
        return Objects.requireNonNull(byNumber.get(batch));
    }
}
