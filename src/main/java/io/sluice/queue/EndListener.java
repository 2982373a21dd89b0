package io.sluice.queue;

import io.sluice.store.Tx;

/** A bean that is told, inside the transaction, each time a batch with a callback URL ends. */
public interface EndListener {
    void batchEnded(Tx tx, Batch batch, String callbackUrl);
}
