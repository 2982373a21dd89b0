package io.sluice.batch;

import io.sluice.common.Caller;
import io.sluice.queue.Batch;

/** A caller's right to a batch is their right to its pool. */
final class Rights {
    private Rights() {}

    /** The batch, if there is one and the caller may use it. */
    static Batch batch(BatchService batches, String id, Caller caller) {
        Batch batch = batches.get(id);
        caller.requirePool(batch.pool());
        return batch;
    }
}
