package io.sluice.batch.callback;

import io.sluice.store.ClockSetBack;
import io.sluice.store.Tx;
import org.springframework.stereotype.Component;

/** Keeps callbacks on their schedule when the clock was set back. */
@Component
final class CallbackDeadlines implements ClockSetBack.Deadlines {
    @Override
    public void moveBack(Tx tx, long micros) {
        tx.update("UPDATE callbacks SET due_at = due_at - ?1, created_at = created_at - ?1", micros);
    }
}
