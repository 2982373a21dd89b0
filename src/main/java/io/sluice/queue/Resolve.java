package io.sluice.queue;

import static io.sluice.store.Bulk.params;

import io.sluice.common.EnumNames;
import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;
import io.sluice.store.Bulk;
import io.sluice.store.Row;
import io.sluice.store.Sql;
import io.sluice.store.Store;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Stores a {@link Resolution}. Every item is checked before any is changed. One that is already in the new state keeps
 * it as it is, so the request is safe to repeat.
 */
public final class Resolve implements SlicedChange.Work {
    private static final Bulk LOAD = Bulk.byNumber("id, stage, resolved, status, lock_key", "items", "id");

    /** Only a corrected 202 may get a new Idempotency-Key when retried: the old one would replay the 202. */
    private static final Bulk RESOLVE = new Bulk("""
            UPDATE items
            SET stage = ?number, note = ?text, finished_at = ?number, resolved = TRUE, ready_at = NULL, claim = NULL,
                may_change_key = may_change_key AND stage = 3 AND NOT repeats AND NOT resolved, %s
            WHERE id = ?number""".formatted(ItemHistory.ADD));

    private final Resolution request;
    private final Indexes indexes;
    private final Stage target;
    private final Requeue requeue = new Requeue();

    private record Stored(
            long id,
            Stage stage,
            boolean resolved,
            @Nullable Integer status,
            @Nullable String lockKey) implements Keyed.Source {
        static Stored read(Row row) throws SQLException {
            return new Stored(row.number(), Stage.of(row.integer()), row.flag(), row.integerOrNull(), row.textOrNull());
        }

        int position() {
            return ItemIds.position(id);
        }

        /** A 202 says only that the backend took the call, so it may yet be turned down. */
        boolean isOpenToCorrection() {
            return resolved || (stage == Stage.SUCCEEDED && Objects.equals(status, 202));
        }
    }

    public Resolve(Resolution request) {
        this.request = request;
        indexes = new Indexes(request.indexes());
        target = request.state() == ItemState.SUCCEEDED ? Stage.SUCCEEDED : Stage.FAILED;
    }

    @Override
    public void prepare(Store store, BatchRow batch, int from) {
        for (List<Integer> chunk : indexes.chunksFrom(from)) {
            List<Stored> items = store.read(sql -> toChange(sql, batch, chunk, from));
            refuseReplaced(store.read(sql -> Replacements.inForce(sql, batch, mustNotBeReplaced(chunk, items))), from);
        }
    }

    @Override
    public int slice(QueueTx queue, BatchRow batch, int from, String by) {
        if (request.retry() && from == 0) {
            Requeue.admit(queue, batch, request.indexes().size());
            if (requeue.storeCancellation(queue, batch)) {
                return 0;
            }
        }
        List<Integer> positions = indexes.sliceFrom(from, queue.tx, batch);
        List<Stored> items = toChange(queue.tx, batch, positions, from);
        refuseReplaced(Replacements.among(queue, batch, mustNotBeReplaced(positions, items)), from);
        int next = indexes.after(positions, batch.spec.total());
        long now = queue.tx.now();
        ItemEvent event = ItemEvent.change(now, ItemEvent.Kind.RESOLVE, target, request.note(), by);
        Function<Stage, String> lines = ItemHistory.linesOfChange(batch, _ -> event);
        queue.tx.updateEach(
                RESOLVE, items, item -> params(target.code, request.note(), now, lines.apply(item.stage()), item.id()));
        queue.change(batch, it -> {
            if (batch.count(Stage.CONFIRMING) > 0) {
                // The batch may be asleep until an inquiry that is no longer needed, so it must look again.
                it.noteReady(queue.tx.now());
            }
            items.forEach(item -> it.revise(item.stage(), target));
        });
        // If someone has cancelled the batch since the first slice, the rest is resolved but not queued.
        if (request.retry() && (from == 0 || !batch.isCancelled())) {
            Requeue.queue(queue, batch, ItemPages.at(queue.tx, batch, positions), next < batch.spec.total(), by);
        } else {
            new KeyOrder(queue).promoteAfter(Keyed.among(items));
        }
        return next;
    }

    /** An item in doubt is never replaced. A retry also queues the items that were failed already. */
    private List<Integer> mustNotBeReplaced(List<Integer> named, List<Stored> toChange) {
        if (request.retry()) {
            return named;
        }
        return request.corrects() ? toChange.stream().map(Stored::position).toList() : List.of();
    }

    private static void refuseReplaced(Set<Integer> replaced, int changedBefore) {
        if (!replaced.isEmpty()) {
            throw Requeue.replaced(ErrorCode.ITEM_NOT_CORRECTABLE, Collections.min(replaced), changedBefore);
        }
    }

    private List<Stored> toChange(Sql sql, BatchRow batch, List<Integer> positions, int changedBefore) {
        List<Stored> items = sql.listEach(LOAD, positions, position -> params(batch.itemId(position)), Stored::read);
        items.removeIf(item -> item.stage() == target);
        for (Stored item : items) {
            ItemState state = item.stage().shown(batch.isCancelled());
            boolean inDoubt = state == ItemState.UNKNOWN || state == ItemState.CONFIRMING;
            if (request.corrects() ? state != request.from() || !item.isOpenToCorrection() : !inDoubt) {
                throw refusal(item.position(), state, changedBefore);
            }
        }
        return items;
    }

    private Problem refusal(int index, ItemState state, int changedBefore) {
        boolean correcting = request.corrects();
        String cause;
        if (!correcting) {
            cause = "and only unknown or confirming items can be resolved without \"from\"";
        } else if (state != request.from()) {
            cause = "not " + EnumNames.of(request.from());
        } else {
            cause = "by the backend's own answer. Only a person's resolution or a 202 can be corrected";
        }
        return new Problem(
                correcting ? ErrorCode.ITEM_NOT_CORRECTABLE : ErrorCode.ITEM_NOT_UNKNOWN,
                "Item %d is %s, %s. %s"
                        .formatted(index, EnumNames.of(state), cause, SlicedChange.howFar(changedBefore)));
    }
}
