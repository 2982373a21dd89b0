package io.sluice.pool;

import static io.sluice.store.Bulk.params;

import io.sluice.store.Bulk;
import io.sluice.web.Problem;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.http.HttpStatus;

/** Queues ended items again, because someone has asked. */
final class Requeue {
    private static final Bulk REQUEUE = new Bulk("""
            UPDATE items
            SET key_base = CASE WHEN stage = 4 AND may_change_key THEN attempts ELSE key_base END,
                may_change_key = may_change_key AND stage <> 5, stage = ?number, ready_at = ?number, retried_at = ?number,
                attempt_base = attempts, repeats = FALSE, resolved = FALSE, claim = NULL, finished_at = NULL
            WHERE id = ?number""");

    /** Otherwise the batch could run a slice's items, and so seem to have ended, before the next slice is queued. */
    private static final long HELD_FOR_THE_NEXT_SLICE = 250_000;

    private Requeue() {}

    /** Refuses if the batch cannot take that many items back. */
    static void admit(Ledger ledger, BatchRow batch, long items) {
        if (batch.isCancelled() && !batch.hasEnded()) {
            throw new Problem(
                    HttpStatus.CONFLICT,
                    "batch-active",
                    "This batch was cancelled and its last calls are still under way. Retry once it has ended.");
        }
        if (items > 0) {
            Admission.requireRoomToRetry(ledger.pool(batch.spec.pool()), batch, items);
        }
    }

    /**
     * Before a cancelled batch can run again, its items must say for themselves that they were cancelled. This does a
     * slice of that, and returns false if there was nothing left to do.
     */
    static boolean storeCancellation(Ledger ledger, BatchRow batch) {
        if (!batch.isCancelled() || batch.waiting() == 0) {
            return false;
        }
        int from = batch.hasFreshItems() ? batch.nextPosition : 0;
        List<Integer> positions = IntStream.range(from, Math.min(from + SliceSize.ROWS, batch.spec.total()))
                .boxed()
                .toList();
        int to = new Indexes(positions).sliceFrom(from, ledger.tx, batch).getLast() + 1;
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
        return true;
    }

    /** A failed item that was never in doubt gets a new Idempotency-Key, since backends replay a key's refusal. */
    static void queue(Ledger ledger, BatchRow batch, List<ItemPages.Found> items, boolean moreToCome) {
        if (items.isEmpty()) {
            return;
        }
        long now = ledger.tx.now();
        long readyAt = now + (moreToCome ? HELD_FOR_THE_NEXT_SLICE : 0);
        ledger.tx.updateEach(
                REQUEUE,
                items,
                item -> params(requeued(item.stage()).code, readyAt, now, batch.itemId(item.position())));
        if (!moreToCome) {
            ledger.poolOf(batch).probeSoon(batch);
        }
        ledger.change(batch, () -> {
            if (batch.hasEnded()) {
                batch.cancel = null;
                batch.nextPosition = batch.spec.total();
                batch.queuedAt = now;
                batch.turn = ledger.tx.nextNumber();
            }
            items.forEach(item -> batch.move(item.stage(), requeued(item.stage()), 1));
            batch.noteReady(readyAt);
        });
    }

    private static Stage requeued(Stage ended) {
        return ended == Stage.UNKNOWN ? Stage.DOUBTED : Stage.QUEUED;
    }
}
