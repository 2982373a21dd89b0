package io.sluice.queue;

import static io.sluice.store.Bulk.params;

import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;
import io.sluice.store.Bulk;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Queues ended items again, because someone has asked. */
final class Requeue {
    private static final Bulk REQUEUE = new Bulk("""
            UPDATE items
            SET key_base = CASE WHEN stage = 4 AND may_change_key THEN attempts ELSE key_base END,
                may_change_key = may_change_key AND stage <> 5, failed_before = failed_before OR attempts > 0,
                stage = ?number, ready_at = ?number, retried_at = ?number, attempt_base = attempts, repeats = FALSE,
                resolved = FALSE, claim = NULL, finished_at = NULL, cancel_asked = FALSE, %s
            WHERE id = ?number""".formatted(ItemHistory.ADD));
    private static final String STORE_CANCELLATION =
            "UPDATE items SET stage = ?, ready_at = NULL, claim = NULL, %s WHERE id >= ? AND id < ? AND stage = ?"
                    .formatted(ItemHistory.ADD.replace("?text", "?"));

    /** Items wait this many microseconds for the next slice. If they ran first, the batch could seem to have ended. */
    private static final long HELD_FOR_THE_NEXT_SLICE = 250_000;

    /** How far {@link #storeCancellation} has come. It wraps round, as a slice may have been rolled back. */
    private int storedTo;

    static Problem replaced(ErrorCode code, int index, int changedBefore) {
        return new Problem(
                        code,
                        ("Item %d was sent anew as the item that its replacedBy names, so it stays as it is."
                                        + " Retry, resolve or cancel that one instead. %s")
                                .formatted(index, SlicedChange.howFar(changedBefore)))
                .with("index", index);
    }

    /** Refuses if the batch cannot take that many items back. */
    static void admit(QueueTx queue, BatchRow batch, long items) {
        if (items > 0) {
            Expiry.requireTimeToRetry(batch, queue.tx.now());
        }
        if (batch.isCancelled() && !batch.hasEnded()) {
            throw new Problem(
                    ErrorCode.BATCH_ACTIVE,
                    "This batch was cancelled and its last calls are still under way. Retry once it has ended.");
        }
        if (items > 0) {
            Admission.requireRoomToRetry(queue.pool(batch.spec.pool()), batch, items);
        }
    }

    /**
     * A cancel changes no item's row. So before the batch can run again, its waiting items must be stored as cancelled.
     * This does one slice of that, and returns false if nothing was left to do.
     */
    boolean storeCancellation(QueueTx queue, BatchRow batch) {
        if (!batch.isCancelled() || batch.waiting() == 0) {
            return false;
        }
        int from = storedTo % batch.spec.total();
        List<Integer> next = IntStream.range(from, Math.min(from + SliceSize.ROWS, batch.spec.total()))
                .boxed()
                .toList();
        int to = new Indexes(next).sliceFrom(from, queue.tx, batch).getLast() + 1;
        queue.change(batch, it -> {
            for (Stage stage : List.of(Stage.QUEUED, Stage.DOUBTED, Stage.CONFIRMING)) {
                Stage stored = stage.whenCancelled();
                ItemEvent event = batch.cancellationOf(stage);
                int changed = queue.tx.update(
                        STORE_CANCELLATION,
                        stored.code,
                        event == null ? "" : ItemHistory.line(event),
                        batch.itemId(from),
                        batch.itemId(to),
                        stage.code);
                it.move(stage, stored, changed);
            }
        });
        storedTo = to;
        return true;
    }

    /** A failed item that was never in doubt gets a new Idempotency-Key, since backends replay a key's refusal. */
    static void queue(QueueTx queue, BatchRow batch, List<ItemPages.Found> items, boolean moreToCome, String by) {
        if (items.isEmpty()) {
            return;
        }
        long now = queue.tx.now();
        long readyAt = now + (moreToCome ? HELD_FOR_THE_NEXT_SLICE : 0);
        String event = ItemHistory.line(ItemEvent.change(now, ItemEvent.Kind.RETRY, Stage.QUEUED, null, by));
        Set<Long> heldBack = new SharedKeys(queue)
                .surplusAmong(
                        batch,
                        items.stream()
                                .map(item -> batch.itemId(item.position()))
                                .toList());
        queue.tx.updateEach(REQUEUE, items, item -> {
            long id = batch.itemId(item.position());
            return params(
                    requeued(item.stage()).code,
                    heldBack.contains(id) ? SharedKeys.HELD_BACK : readyAt,
                    now,
                    event,
                    id);
        });
        if (!moreToCome) {
            queue.change(queue.poolOf(batch), pool -> pool.probeSoon(batch));
        }
        queue.change(batch, it -> {
            if (batch.hasEnded()) {
                it.reopen();
            }
            items.forEach(item -> it.revise(item.stage(), requeued(item.stage())));
            it.noteReady(readyAt);
        });
    }

    private static Stage requeued(Stage ended) {
        return ended == Stage.UNKNOWN ? Stage.DOUBTED : Stage.QUEUED;
    }
}
