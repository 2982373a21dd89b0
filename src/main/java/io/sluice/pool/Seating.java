package io.sluice.pool;

import io.sluice.store.Roster;
import io.sluice.store.Tx;
import org.springframework.stereotype.Component;

/**
 * Deals the pools out over the replicas. A pool can move at any moment: its new runner counts the old one's calls as
 * taken slots until they are recorded.
 */
@Component
final class Seating implements Roster.Listener {
    private final Ledgers ledgers;

    Seating(Ledgers ledgers) {
        this.ledgers = ledgers;
    }

    /** 0 if no replica is serving. */
    static long runnerOf(PoolRow pool, Roster roster) {
        return roster.serving().isEmpty()
                ? 0
                : roster.serving().get((int) (pool.seat % roster.serving().size()));
    }

    @Override
    public void rosterChanged(Tx tx, Roster roster) {
        Ledger ledger = ledgers.of(tx);
        for (PoolRow stored : PoolTable.all(tx)) {
            PoolRow pool = ledger.adopt(stored);
            long runner = runnerOf(pool, roster);
            // Even a pool that stays may have claims of a replica that has just died.
            if (runner != pool.runner || pool.running > 0) {
                pool.version += runner == pool.runner ? 0 : 1;
                pool.runner = runner;
                pool.needsStep = pool.unfinished() > 0 || pool.resting;
                ledger.changed(pool);
            }
        }
    }
}
