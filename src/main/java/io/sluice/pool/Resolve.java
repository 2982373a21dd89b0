package io.sluice.pool;

import static io.sluice.store.Bulk.params;

import io.sluice.store.Bulk;
import io.sluice.store.Row;
import io.sluice.store.Sql;
import io.sluice.store.Store;
import io.sluice.web.Problem;
import io.sluice.web.Words;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/**
 * Stores a {@link Resolution}. Every item is checked before any is changed. One that is already in the new state keeps
 * it as it is, so the request is safe to repeat.
 */
final class Resolve implements SlicedChange.Work {
    private static final Bulk LOAD =
            new Bulk("SELECT position, stage, resolved, status, lock_key FROM items WHERE id = ?number");

    /** A 202 that is corrected was never in doubt, and under its old key the backend would just replay it. */
    private static final Bulk RESOLVE = new Bulk("""
            UPDATE items
            SET stage = ?number, note = ?text, finished_at = ?number, resolved = TRUE, ready_at = NULL, claim = NULL,
                may_change_key = may_change_key AND stage = 3 AND NOT repeats AND NOT resolved
            WHERE id = ?number""");

    private final Resolution request;
    private final Indexes indexes;
    private final Stage target;

    private record Stored(
            int position,
            Stage stage,
            boolean resolved,
            @Nullable Integer status,
            @Nullable String lockKey) {
        static Stored read(Row row) throws SQLException {
            return new Stored(
                    row.integer(), Stage.of(row.integer()), row.flag(), row.integerOrNull(), row.textOrNull());
        }

        /** A 202 says only that the backend took the call, so it may yet be turned down. */
        boolean isOpenToCorrection() {
            return resolved || (stage == Stage.SUCCEEDED && Objects.equals(status, 202));
        }
    }

    Resolve(Resolution request) {
        this.request = request;
        indexes = new Indexes(request.indexes());
        target = request.state() == ItemState.SUCCEEDED ? Stage.SUCCEEDED : Stage.FAILED;
    }

    @Override
    public void prepare(Store store, BatchRow batch, int from) {
        for (List<Integer> chunk : indexes.chunksFrom(from)) {
            store.read(sql -> toChange(sql, batch, chunk, from));
        }
    }

    @Override
    public int slice(Ledger ledger, BatchRow batch, int from) {
        if (request.retry() && from == 0) {
            Requeue.admit(ledger, batch, request.indexes().size());
            if (Requeue.storeCancellation(ledger, batch)) {
                return 0;
            }
        }
        List<Integer> positions = indexes.sliceFrom(from, ledger.tx, batch);
        List<Stored> items = toChange(ledger.tx, batch, positions, from);
        int next = indexes.after(positions, batch.spec.total());
        ledger.tx.updateEach(
                RESOLVE,
                items,
                item -> params(target.code, request.note(), ledger.tx.now(), batch.itemId(item.position())));
        ledger.change(batch, () -> items.forEach(item -> batch.move(item.stage(), target, 1)));
        // A cancel that came after the first slice is the later word, and stands.
        if (request.retry() && (from == 0 || !batch.isCancelled())) {
            Requeue.queue(ledger, batch, ItemPages.at(ledger.tx, batch, positions), next < batch.spec.total());
        } else {
            new KeyOrder(ledger).promoteAfter(keyed(batch, items));
        }
        return next;
    }

    private static List<Keyed> keyed(BatchRow batch, List<Stored> items) {
        return items.stream()
                .<Keyed>mapMulti((item, keyed) -> {
                    if (item.lockKey() != null) {
                        keyed.accept(new Keyed(batch.itemId(item.position()), item.lockKey()));
                    }
                })
                .toList();
    }

    private List<Stored> toChange(Sql sql, BatchRow batch, List<Integer> positions, int changedBefore) {
        List<Stored> items = sql.listEach(LOAD, positions, position -> params(batch.itemId(position)), Stored::read);
        items.removeIf(item -> item.stage() == target);
        for (Stored item : items) {
            ItemState state = item.stage().shown(batch.isCancelled());
            if (state != request.from() || (state != ItemState.UNKNOWN && !item.isOpenToCorrection())) {
                throw refusal(item.position(), state, changedBefore);
            }
        }
        return items;
    }

    private Problem refusal(int index, ItemState state, int changedBefore) {
        boolean correcting = request.from() != ItemState.UNKNOWN;
        String cause;
        if (!correcting) {
            cause = "and only unknown items can be resolved without \"from\"";
        } else if (state != request.from()) {
            cause = "not " + Words.of(request.from());
        } else {
            cause = "by the backend's own answer. Only a person's resolution or a 202 can be corrected";
        }
        return new Problem(
                HttpStatus.CONFLICT,
                correcting ? "item-not-correctable" : "item-not-unknown",
                "Item %d is %s, %s. %s"
                        .formatted(
                                index,
                                Words.of(state),
                                cause,
                                changedBefore == 0
                                        ? "Nothing was changed."
                                        : "Only the items before index " + changedBefore + " were changed."));
    }
}
