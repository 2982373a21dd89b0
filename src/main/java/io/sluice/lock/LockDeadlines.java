package io.sluice.lock;

import io.sluice.store.ClockSetBack;
import io.sluice.store.Tx;
import org.springframework.stereotype.Component;

/** Lets each lock keep the time that it had left when the clock was set back. */
@Component
final class LockDeadlines implements ClockSetBack.Deadlines {
    @Override
    public void moveBack(Tx tx, long micros) {
        tx.update("""
                UPDATE lock_holds
                SET acquired_at = acquired_at - ?1, expires_at = expires_at - ?1, kept_until = max(kept_until - ?1, 0)""", micros);
    }
}
