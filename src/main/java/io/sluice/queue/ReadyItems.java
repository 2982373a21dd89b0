package io.sluice.queue;

import static io.sluice.store.Bulk.params;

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
import java.util.function.ToIntFunction;

/**
 * Finds batches' next items: first those whose time has come, such as retries, then fresh ones in input order. Fresh
 * items need no index, as each batch remembers how far it has got through them.
 */
public final class ReadyItems {
    /** One query looks at no more rows than this, since all of them may be waiting behind one lock key. */
    private static final int FRESH_RANGE = 5_000;

    private static final String SELECT = ReadyItem.SELECT;

    /** The items that are due, and the time of the first that is not. */
    private static final Bulk DUE = new Bulk("""
            SELECT * FROM (%s WHERE batch = ?number AND ready_at >= ?number AND ready_at <= ?number AND ready_at > 0
                           ORDER BY ready_at, position LIMIT ?number) due
            UNION ALL
            SELECT id, ready_at, %s FROM (SELECT id, ready_at FROM items
                                          WHERE batch = ?number AND ready_at > ?number AND ready_at > 0
                                          ORDER BY ready_at LIMIT 1) later""".formatted(SELECT, ReadyItem.NO_OTHER_COLUMNS));

    private static final Bulk LAST_DUE = new Bulk(SELECT + """
            WHERE batch = ?number AND ready_at <= ?number AND ready_at > 0 ORDER BY ready_at DESC LIMIT 1""");
    private static final Bulk FRESH =
            new Bulk(SELECT + "WHERE id >= ?number AND id < ?number AND ready_at = 0 ORDER BY id LIMIT ?number");
    private static final Bulk LAST_FRESH =
            new Bulk(SELECT + "WHERE id >= ?number AND id < ?number AND ready_at = 0 ORDER BY id DESC LIMIT ?number");

    /** A batch's next items, and where to look after them. The taker must claim each, or give it a new ready time. */
    public static final class Taking {
        public final BatchRow batch;
        public final List<ReadyItem> items = new ArrayList<>();
        private final int wanted;
        private final Pick pick;
        private long dueAt;
        private long laterAt = Moment.NEVER;
        private int nextPosition;
        private int passedFromEnd;

        private Taking(BatchRow batch, int wanted, Pick pick) {
            this.pick = pick.isForAProbe() && wanted > 1 ? Pick.RETRIES_FIRST : pick;
            this.batch = batch;
            this.wanted = wanted;
            dueAt = batch.dueAt;
            nextPosition = batch.nextPosition;
            passedFromEnd = batch.passedFromEnd;
        }

        public BatchRow.Cursor cursor() {
            return new BatchRow.Cursor(nextPosition, passedFromEnd, dueAt);
        }

        private Bulk.Values between(int from, int to, int most) {
            return select().and(batch.itemId(from), batch.itemId(Math.min(to, batch.spec.total())), most);
        }

        /** The parameters of {@link ReadyItem#SELECT}. */
        private Bulk.Values select() {
            return params(!batch.sharesKeys());
        }

        private int last() {
            return ItemIds.position(items.getLast().id());
        }

        private int missing() {
            return wanted - items.size();
        }

        private int backRangeEnd() {
            return batch.spec.total() - passedFromEnd;
        }

        private int backRangeStart() {
            return Math.max(nextPosition, backRangeEnd() - FRESH_RANGE);
        }

        private int readFrom() {
            return batch.readAhead.end(nextPosition);
        }

        private int rangeEnd() {
            return Math.min(readFrom() + FRESH_RANGE, batch.spec.total());
        }
    }

    private final Tx tx;
    private final Map<Long, Taking> byBatch = new LinkedHashMap<>();

    private ReadyItems(Tx tx, Map<BatchRow, Integer> wanted, Function<BatchRow, Pick> picks) {
        this.tx = tx;
        wanted.forEach((batch, count) -> byBatch.put(batch.number(), new Taking(batch, count, picks.apply(batch))));
    }

    public static List<Taking> take(Tx tx, Map<BatchRow, Integer> wanted, Function<BatchRow, Pick> picks) {
        return new ReadyItems(tx, wanted, picks).take();
    }

    private List<Taking> take() {
        Predicate<Taking> hasDue = taking -> taking.dueAt <= tx.now();
        Predicate<Taking> hasFresh = taking -> taking.batch.hasFreshItems();
        // These picks take fresh items out of order.
        unfilled(is(Pick.ELSEWHERE).or(is(Pick.FROM_THE_END))).forEach(taking -> taking.batch.readAhead.forget());
        // A probe takes one item out of order, and leaves the batch's cursor where it is.
        load(
                LAST_DUE,
                unfilled(hasDue.and(is(Pick.LATEST_RETRY))),
                taking -> taking.select().and(taking.batch.number(), tx.now()));
        load(FRESH, unfilled(hasFresh.and(is(Pick.ELSEWHERE))), taking -> somewhereAhead(taking, tx.now()));
        takeFresh(unfilled(hasFresh.and(is(Pick.FRESH_FIRST))));
        takeLastFresh(unfilled(hasFresh.and(is(Pick.FROM_THE_END))));
        takeDue(unfilled(hasDue));
        takeFresh(unfilled(
                hasFresh.and(is(Pick.FRESH_FIRST).or(is(Pick.FROM_THE_END)).negate())));
        return List.copyOf(byBatch.values());
    }

    private static Predicate<Taking> is(Pick pick) {
        return taking -> taking.pick == pick;
    }

    private List<Taking> unfilled(Predicate<Taking> which) {
        return byBatch.values().stream()
                .filter(which.and(taking -> taking.missing() > 0))
                .toList();
    }

    /** Runs the query for each batch, and adds what it finds to that batch's items. */
    private void load(Bulk query, List<Taking> takings, Function<Taking, Bulk.Values> values) {
        tx.listEach(query, takings, values, ReadyItem::read)
                .forEach(item -> of(ItemIds.batch(item.id())).items.add(item));
    }

    private static Bulk.Values somewhereAhead(Taking taking, long seed) {
        int from = new SplittableRandom(seed).nextInt(taking.nextPosition, taking.batch.spec.total());
        return taking.between(from, from + FRESH_RANGE, 1);
    }

    private void takeDue(List<Taking> takings) {
        Function<Taking, Bulk.Values> values = taking -> {
            long number = taking.batch.number();
            return taking.select().and(number, taking.dueAt, tx.now(), taking.missing(), number, tx.now());
        };
        tx.listEach(DUE, takings, values, this::addDue);
        takings.forEach(taking -> taking.dueAt =
                taking.missing() > 0 ? taking.laterAt : taking.items.getLast().readyAt());
    }

    private Taking addDue(Row row) throws SQLException {
        long id = row.number();
        long readyAt = row.number();
        Taking taking = of(ItemIds.batch(id));
        if (readyAt > tx.now()) {
            taking.laterAt = readyAt;
        } else {
            taking.items.add(ReadyItem.read(id, readyAt, row));
        }
        return taking;
    }

    private void takeFresh(List<Taking> takings) {
        readAhead(takings.stream()
                .filter(taking -> taking.batch.readAhead.size() < taking.missing()
                        && taking.readFrom() < taking.batch.spec.total())
                .toList());
        for (Taking taking : takings) {
            taking.batch.readAhead.take(taking.missing(), taking.items);
            taking.nextPosition = taking.missing() > 0 ? taking.readFrom() : taking.last() + 1;
        }
    }

    private void readAhead(List<Taking> takings) {
        ToIntFunction<Taking> sought =
                taking -> taking.missing() + taking.batch.readAhead.extra(taking.batch, takings.size());
        Function<Taking, Bulk.Values> values = taking -> taking.between(
                taking.readFrom(), taking.rangeEnd(), sought.applyAsInt(taking) - taking.batch.readAhead.size());
        for (ReadyItem item : tx.listEach(FRESH, takings, values, ReadyItem::read)) {
            of(ItemIds.batch(item.id())).batch.readAhead.add(item);
        }
        takings.forEach(taking -> taking.batch.readAhead.endRead(sought.applyAsInt(taking), taking.rangeEnd()));
    }

    private void takeLastFresh(List<Taking> takings) {
        load(
                LAST_FRESH,
                takings,
                taking -> taking.between(taking.backRangeStart(), taking.backRangeEnd(), taking.missing()));
        for (Taking taking : takings) {
            int total = taking.batch.spec.total();
            int reached = taking.missing() > 0 ? taking.backRangeStart() : taking.last();
            taking.passedFromEnd = total - reached;
            taking.nextPosition = reached <= taking.nextPosition ? total : taking.nextPosition;
        }
    }

    private Taking of(long batch) {
        return Objects.requireNonNull(byBatch.get(batch));
    }
}
