package io.sluice.dispatch;

import io.sluice.queue.PoolRow;
import io.sluice.queue.PoolTable;
import io.sluice.queue.QueueStore;
import io.sluice.queue.QueueTx;
import io.sluice.store.Roster;
import io.sluice.store.Tx;
import org.springframework.stereotype.Component;

/**
 * Deals the pools out over the replicas. A pool can move at any moment: its new runner counts the old one's calls as
 * taken slots until they are recorded.
 */
@Component
public record PoolAssignment(QueueStore queues) implements Roster.Listener {
    @Override
    public void rosterChanged(Tx tx, Roster roster) {
        QueueTx queue = queues.of(tx);
        for (PoolRow stored : PoolTable.all(tx)) {
            PoolRow pool = queue.adopt(stored);
            long runner = pool.runnerAmong(roster);
            // A pool that keeps its runner needs a step too, to end the claims of a replica that has just died.
            if (runner != pool.runner() || pool.running() > 0 || pool.hasSlotClaims()) {
                queue.change(pool, it -> it.handTo(runner));
            }
        }
    }
}
