package io.sluice.dispatch;

import io.sluice.common.Caller;
import io.sluice.queue.Batch;
import io.sluice.queue.ItemState;
import io.sluice.queue.Precondition;
import io.sluice.queue.Retry;
import java.util.Set;

final class Retries {
    private Retries() {}

    /** Queues again all of the batch's items that are in those states, as an operator would. */
    static Batch retry(Simulation sim, String id, ItemState... states) {
        Retry retry = new Retry(Set.of(states), null, null);
        return sim.batches.retry(id, retry, Precondition.NONE, null, Caller.UNRESTRICTED);
    }
}
