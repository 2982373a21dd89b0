package io.sluice.queue;

import static io.sluice.store.Bulk.params;

import io.sluice.json.Json;
import io.sluice.store.Bulk;
import io.sluice.store.Row;
import io.sluice.store.Tx;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds batches' next items: first those whose time has come, such as retries, then fresh ones in input order. Fresh
 * items need no index, as each batch remembers how far it has got through them.
 */
public final class ReadyItems {
    /** One query looks at no more rows than this, since all of them may be waiting behind one lock key. */
    private static final int FRESH_WINDOW = 5_000;

    private static final String SELECT =
            "SELECT id, stage, ready_at, attempts, attempt_base, repeats, key_base, key_sent_at, retried_at, lock_key, item FROM items ";
    private static final Bulk DUE = new Bulk(SELECT + """
            WHERE batch = ?number AND ready_at >= ?number AND ready_at <= ?number AND ready_at > 0
            ORDER BY ready_at, position LIMIT ?number""");
    private static final Bulk LAST_DUE = new Bulk(SELECT + """
            WHERE batch = ?number AND ready_at <= ?number AND ready_at > 0 ORDER BY ready_at DESC LIMIT 1""");
    private static final Bulk FRESH =
            new Bulk(SELECT + "WHERE id >= ?number AND id < ?number AND ready_at = 0 ORDER BY id LIMIT ?number");
    private static final Bulk LAST_FRESH =
            new Bulk(SELECT + "WHERE id >= ?number AND id < ?number AND ready_at = 0 ORDER BY id DESC LIMIT ?number");
    private static final Bulk NEXT_DUE = new Bulk("""
            SELECT batch, ready_at FROM items WHERE batch = ?number AND ready_at > ?number AND ready_at > 0
            ORDER BY ready_at LIMIT 1""");

    public record Ready(
            long id,
            Stage stage,
            long readyAt,
            int attempts,
            int attemptBase,
            boolean repeats,
            int keyBase,
            @Nullable Long keySentAt,
            long retriedAt,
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
                    row.integer(),
                    row.numberOrNull(),
                    row.number(),
                    row.textOrNull(),
                    new Json(row.bytes()));
        }
    }

    /** A batch's next items, and where to look after them. The taker must claim each, or give it a new ready time. */
    public static final class Taking {
        public final BatchRow batch;
        public final List<Ready> items = new ArrayList<>();
        private final int wanted;
        private final Pick pick;
        private long dueAt;
        private int nextPosition;
        private int passedFromEnd;

        private Taking(BatchRow batch, int wanted, Pick pick) {
            this.pick = pick;
            this.batch = batch;
            this.wanted = wanted;
            dueAt = batch.dueAt;
            nextPosition = batch.nextPosition;
            passedFromEnd = batch.passedFromEnd;
        }

        public BatchRow.Cursor cursor() {
            return new BatchRow.Cursor(nextPosition, passedFromEnd, dueAt);
        }

        private boolean isProbe(Pick kind) {
            return wanted == 1 && pick == kind;
        }

        private int missing() {
            return wanted - items.size();
        }

        private int backWindowEnd() {
            return batch.spec.total() - passedFromEnd;
        }

        private int backWindowStart() {
            return Math.max(nextPosition, backWindowEnd() - FRESH_WINDOW);
        }

        private int windowEnd() {
            return Math.min(batch.nextPosition + FRESH_WINDOW, batch.spec.total());
        }
    }

    private ReadyItems() {}

    public static List<Taking> take(Tx tx, Map<BatchRow, Integer> wanted, Function<BatchRow, Pick> picks) {
        Map<Long, Taking> byNumber = new LinkedHashMap<>();
        wanted.forEach((batch, count) -> byNumber.put(batch.number(), new Taking(batch, count, picks.apply(batch))));
        List<Taking> all = List.copyOf(byNumber.values());
        Predicate<Taking> hasDue = taking -> taking.dueAt <= tx.now();
        Predicate<Taking> hasFresh = taking -> taking.batch.hasFreshItems();

        takeOne(
                tx,
                LAST_DUE,
                unfilled(all, hasDue.and(taking -> taking.isProbe(Pick.LATEST_RETRY))),
                byNumber,
                taking -> params(taking.batch.number(), tx.now()));
        takeOne(
                tx,
                FRESH,
                unfilled(all, hasFresh.and(taking -> taking.isProbe(Pick.ELSEWHERE))),
                byNumber,
                taking -> somewhereAhead(taking.batch, tx.now()));
        takeFresh(tx, unfilled(all, hasFresh.and(taking -> taking.pick == Pick.FRESH_FIRST)), byNumber);
        takeLastFresh(tx, unfilled(all, hasFresh.and(taking -> taking.pick == Pick.FROM_THE_END)), byNumber);
        takeDue(tx, unfilled(all, hasDue), byNumber);
        takeFresh(
                tx,
                unfilled(
                        all,
                        hasFresh.and(taking -> taking.pick != Pick.FRESH_FIRST && taking.pick != Pick.FROM_THE_END)),
                byNumber);
        return all;
    }

    private static List<Taking> unfilled(List<Taking> all, Predicate<Taking> which) {
        return all.stream()
                .filter(taking -> taking.missing() > 0 && which.test(taking))
                .toList();
    }

    /** Takes one item out of order, and leaves the batch's cursor where it is. */
    private static void takeOne(
            Tx tx, Bulk query, List<Taking> takings, Map<Long, Taking> byNumber, Function<Taking, Bulk.Values> values) {
        tx.listEach(query, takings, values, Ready::read)
                .forEach(item -> owner(byNumber, ItemIds.batch(item.id())).items.add(item));
    }

    private static Bulk.Values somewhereAhead(BatchRow batch, long seed) {
        int from = new SplittableRandom(seed).nextInt(batch.nextPosition, batch.spec.total());
        return params(batch.itemId(from), batch.itemId(Math.min(from + FRESH_WINDOW, batch.spec.total())), 1);
    }

    private static void takeDue(Tx tx, List<Taking> takings, Map<Long, Taking> byNumber) {
        for (Ready item : tx.listEach(
                DUE,
                takings,
                taking -> params(taking.batch.number(), taking.dueAt, tx.now(), taking.missing()),
                Ready::read)) {
            Taking taking = owner(byNumber, ItemIds.batch(item.id()));
            taking.items.add(item);
            taking.dueAt = item.readyAt();
        }
        List<Taking> drained =
                takings.stream().filter(taking -> taking.missing() > 0).toList();
        drained.forEach(taking -> taking.dueAt = Moment.NEVER);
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

    private static void takeLastFresh(Tx tx, List<Taking> takings, Map<Long, Taking> byNumber) {
        tx.listEach(
                        LAST_FRESH,
                        takings,
                        taking -> params(
                                taking.batch.itemId(taking.backWindowStart()),
                                taking.batch.itemId(taking.backWindowEnd()),
                                taking.missing()),
                        Ready::read)
                .forEach(item -> owner(byNumber, ItemIds.batch(item.id())).items.add(item));
        for (Taking taking : takings) {
            int total = taking.batch.spec.total();
            int reached = taking.missing() > 0
                    ? taking.backWindowStart()
                    : ItemIds.position(taking.items.getLast().id());
            taking.passedFromEnd = total - reached;
            taking.nextPosition = reached <= taking.nextPosition ? total : taking.nextPosition;
        }
    }

    private static Taking owner(Map<Long, Taking> byNumber, long batch) {
        return Objects.requireNonNull(byNumber.get(batch));
    }
}
