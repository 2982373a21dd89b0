package io.sluice.pool;

import static io.sluice.store.Bulk.params;

import io.sluice.store.Bulk;
import io.sluice.store.Store;
import io.sluice.web.Problem;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/**
 * One request to queue ended items again. It passes over the batch once, in slices, so an item that fails again
 * meanwhile is not sent a third time. Under an Idempotency-Key its place is stored, and a repeat goes on from there.
 */
final class Retry {
    private static final Bulk REQUEUE = new Bulk("""
            UPDATE items
            SET stage = ?number, ready_at = ?number, attempt_base = attempts, repeats = FALSE, claim = NULL,
                finished_at = NULL
            WHERE id = ?number""");

    /** Otherwise the batch could run a slice's items, and so seem to have ended, before the next slice is queued. */
    private static final long HELD_FOR_THE_NEXT_SLICE = 250_000;

    private final BatchId id;
    private final Set<ItemState> states;
    private final @Nullable List<Integer> indexes;
    private final @Nullable Idempotency idempotency;
    private final SliceSize sliceSize = new SliceSize();

    Retry(BatchId id, Set<ItemState> states, @Nullable List<Integer> indexes, @Nullable Idempotency idempotency) {
        this.id = id;
        this.states = states;
        this.indexes = indexes;
        this.idempotency = idempotency;
    }

    Batch run(Store store, Ledgers ledgers) {
        record Progress(int position, Batch batch) {}
        for (int position = 0; ; ) {
            int from = position;
            Progress progress = store.writeSlice(tx -> sliceSize.run(rows -> {
                Ledger ledger = ledgers.of(tx);
                BatchRow batch = ledger.batch(id);
                int reached = slice(ledger, batch, storedPosition(ledger, from), rows);
                remember(ledger, reached);
                return new Progress(reached, ledger.view(batch));
            }));
            position = progress.position();
            if (position >= progress.batch().total()) {
                return progress.batch();
            }
        }
    }

    /** Returns the position to go on from. */
    private int slice(Ledger ledger, BatchRow batch, int from, int rows) {
        int end = batch.spec.total();
        if (from == end || (from > 0 && batch.isCancelled())) {
            return end;
        }
        List<Stage> stages = ItemPages.stagesShownAs(states, batch);
        boolean cancellationUnstored = batch.isCancelled() && batch.waiting() > 0;
        boolean checkedAlready = from > 0 || (cancellationUnstored && batch.nextPosition > 0 && batch.hasEnded());
        if (!checkedAlready && !admit(ledger, batch, stages)) {
            return end;
        }
        if (cancellationUnstored) {
            storeCancellation(ledger, batch, rows);
            return from;
        }
        List<ItemPages.Found> found = indexes == null
                ? ItemPages.find(ledger.tx, batch, stages, from, rows)
                : ItemPages.at(
                                ledger.tx,
                                batch,
                                indexes.stream().filter(index -> index >= from).toList())
                        .stream()
                        .filter(item -> stages.contains(item.stage()))
                        .toList();
        boolean last = indexes != null || found.size() < rows;
        requeue(ledger, batch, found, last ? 0 : HELD_FOR_THE_NEXT_SLICE);
        return last ? end : found.getLast().position() + 1;
    }

    /** Whether there can be anything to retry. */
    private boolean admit(Ledger ledger, BatchRow batch, List<Stage> stages) {
        if (batch.isCancelled() && !batch.hasEnded()) {
            throw new Problem(
                    HttpStatus.CONFLICT,
                    "batch-active",
                    "This batch was cancelled and its last calls are still under way. Retry once it has ended.");
        }
        long matching = stages.stream().mapToLong(batch::count).sum();
        if (indexes != null) {
            matching = ItemPages.at(ledger.tx, batch, indexes).stream()
                    .filter(item -> stages.contains(item.stage()))
                    .count();
        }
        if (matching > 0) {
            Admission.requireRoomToRetry(ledger.pool(batch.spec.pool()), batch, matching);
        }
        return matching > 0;
    }

    /** Before a cancelled batch can run again, its items must say for themselves that they were cancelled. */
    private static void storeCancellation(Ledger ledger, BatchRow batch, int rows) {
        int from = batch.hasFreshItems() ? batch.nextPosition : 0;
        int to = Math.min(from + rows, batch.spec.total());
        ledger.change(batch, () -> {
            for (Stage stage : List.of(Stage.QUEUED, Stage.DOUBTED)) {
                Stage stored = stage == Stage.QUEUED ? Stage.CANCELLED : Stage.UNKNOWN;
                int changed = ledger.tx.update(
                        "UPDATE items SET stage = ?, ready_at = NULL, claim = NULL WHERE id >= ? AND id < ? AND stage = ?",
                        stored.code,
                        batch.itemId(from),
                        batch.itemId(to),
                        stage.code);
                batch.move(stage, stored, changed);
            }
            batch.nextPosition = to;
        });
    }

    private static void requeue(Ledger ledger, BatchRow batch, List<ItemPages.Found> items, long delay) {
        if (items.isEmpty()) {
            return;
        }
        long now = ledger.tx.now();
        ledger.tx.updateEach(
                REQUEUE,
                items,
                item -> params(requeued(item.stage()).code, now + delay, batch.itemId(item.position())));
        ledger.change(batch, () -> {
            if (batch.hasEnded()) {
                batch.cancel = null;
                batch.nextPosition = batch.spec.total();
                batch.queuedAt = now;
                batch.turn = ledger.tx.nextNumber();
            }
            items.forEach(item -> batch.move(item.stage(), requeued(item.stage()), 1));
            batch.noteReady(now + delay);
        });
    }

    private static Stage requeued(Stage ended) {
        return ended == Stage.UNKNOWN ? Stage.DOUBTED : Stage.QUEUED;
    }

    private int storedPosition(Ledger ledger, int otherwise) {
        record Stored(String fingerprint, int position) {}
        if (idempotency == null) {
            return otherwise;
        }
        Stored stored = ledger.tx.first(
                "SELECT fingerprint, next_position FROM retries WHERE batch = ? AND idempotency_key = ?",
                row -> new Stored(row.text(), row.integer()),
                id.number(),
                idempotency.key());
        if (stored == null) {
            return 0;
        }
        idempotency.requireSameAs(stored.fingerprint());
        return stored.position();
    }

    private void remember(Ledger ledger, int position) {
        if (idempotency != null) {
            ledger.tx.update("""
                    INSERT INTO retries VALUES (?, ?, ?, ?)
                    ON CONFLICT (batch, idempotency_key) DO UPDATE SET next_position = excluded.next_position""", id.number(), idempotency.key(), idempotency.fingerprint(), position);
        }
    }
}
