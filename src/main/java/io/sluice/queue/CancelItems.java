package io.sluice.queue;

import static io.sluice.store.Bulk.params;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.sluice.store.Bulk;
import io.sluice.store.Row;
import io.sluice.store.Store;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Cancels some items of a batch. One whose call is under way may finish, but is not tried again. */
public final class CancelItems implements SlicedChange.Work {
    private static final String SELECT = "SELECT id, stage, lock_key, claim IS NOT NULL FROM items WHERE id = ?number";
    private static final Bulk LOAD = new Bulk(SELECT);
    private static final Bulk LOAD_IF_ASKED = new Bulk(SELECT + " AND cancel_asked");
    private static final Bulk ASK =
            new Bulk("UPDATE items SET cancel_asked = TRUE, " + ItemHistory.ADD + " WHERE id = ?number");
    private static final Bulk STOP = new Bulk("""
            UPDATE items SET stage = ?number, ready_at = NULL, claim = NULL, finished_at = ?number, %s
            WHERE id = ?number""".formatted(ItemHistory.ADD));

    private final Indexes indexes;

    private record Stored(long id, Stage stage, @Nullable String lockKey, boolean claimed) implements Keyed.Source {
        static Stored read(Row row) throws SQLException {
            return new Stored(row.number(), Stage.of(row.integer()), row.textOrNull(), row.flag());
        }
    }

    public CancelItems(Indexes indexes) {
        this.indexes = indexes;
    }

    @Override
    public void prepare(Store store, BatchRow batch, int from) {}

    @Override
    public int slice(QueueTx queue, BatchRow batch, int from, String by) {
        List<Integer> positions = indexes.sliceFrom(from, queue.tx, batch);
        List<Stored> items =
                queue.tx.listEach(LOAD, positions, position -> params(batch.itemId(position)), Stored::read);
        List<Stored> claimed = items.stream()
                .filter(item -> item.claimed() && !item.stage().isWaiting())
                .toList();
        if (!claimed.isEmpty()) {
            queue.change(queue.poolOf(batch), PoolTransitions::voidUnsentClaims);
            Function<Stage, String> lines = lines(queue, batch, by);
            queue.tx.updateEach(ASK, claimed, item -> params(lines.apply(item.stage()), item.id()));
        }
        stop(queue, batch, items, by);
        return indexes.after(positions, batch.spec.total());
    }

    /** Those items have just gone back to waiting. This stops any that were cancelled during their call. */
    public static void stopIfAsked(QueueTx queue, List<Long> items) {
        queue.tx.listEach(LOAD_IF_ASKED, items, Bulk::params, Stored::read).stream()
                .collect(groupingBy(item -> queue.batchOf(item.id()), LinkedHashMap::new, toList()))
                .forEach((batch, its) -> stop(queue, batch, its, null));
    }

    private static void stop(QueueTx queue, BatchRow batch, List<Stored> items, @Nullable String by) {
        List<Stored> waiting =
                items.stream().filter(item -> item.stage().isWaiting()).toList();
        if (waiting.isEmpty()) {
            return;
        }
        long now = queue.tx.now();
        Function<Stage, String> lines = lines(queue, batch, by);
        queue.tx.updateEach(
                STOP,
                waiting,
                item -> params(item.stage().whenCancelled().code, now, lines.apply(item.stage()), item.id()));
        queue.change(batch, it -> waiting.forEach(item -> it.cancelItem(item.stage())));
        List<Keyed> finished = Keyed.among(waiting);
        new KeyOrder(queue).promoteAfter(finished);
        new SharedKeys(queue).letOutAfter(finished);
    }

    private static Function<Stage, String> lines(QueueTx queue, BatchRow batch, @Nullable String by) {
        return ItemHistory.linesOfChange(
                batch, from -> ItemEvent.change(queue.tx.now(), ItemEvent.Kind.CANCEL, from.whenCancelled(), null, by));
    }
}
