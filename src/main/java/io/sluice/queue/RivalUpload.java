package io.sluice.queue;

import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;
import io.sluice.store.Chores;
import io.sluice.store.Micros;
import io.sluice.store.Store;
import java.time.Duration;
import java.util.List;

/**
 * A write cannot be decided until another upload, which is after the same keys or items, is stored or discarded.
 * Whoever meets one gives up all that it holds, waits and starts again, so no two ever wait for each other.
 */
public final class RivalUpload extends Problem {
    /**
     * An upload that has stored nothing for this long has most likely lost its replica. Discarding one is always safe.
     */
    private static final Duration STALLED_AFTER = Duration.ofSeconds(10);

    private static final Duration LOOK_EVERY = Duration.ofMillis(50);

    private final long batch;

    RivalUpload(long batch) {
        super(ErrorCode.UPLOAD_ABANDONED, "Other uploads of the same payments kept getting in the way. Send it again.");
        this.batch = batch;
    }

    public void awaitEnd(Store store, QueueStore queues) {
        while (!Thread.currentThread().isInterrupted()) {
            List<BatchRow> found = store.read(sql -> BatchTable.toShow(sql, List.of(batch)));
            if (found.isEmpty() || found.getFirst().presence != BatchRow.Presence.UPLOADING) {
                return;
            } else if (hasStalled(found.getFirst(), store.now())) {
                queues.write(this::discardIfStalled);
            }
            Chores.pause(LOOK_EVERY);
        }
        throw this;
    }

    private boolean discardIfStalled(QueueTx queue) {
        BatchRow upload = queue.findBatch(batch);
        if (upload == null || !hasStalled(upload, queue.tx.now())) {
            return false;
        }
        queue.change(upload, BatchTransitions::delete);
        return true;
    }

    private static boolean hasStalled(BatchRow upload, long now) {
        return upload.presence == BatchRow.Presence.UPLOADING
                && upload.uploadDeadline - Micros.of(BatchRow.UPLOAD_TIMEOUT) + Micros.of(STALLED_AFTER) < now;
    }
}
