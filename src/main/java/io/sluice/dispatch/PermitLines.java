package io.sluice.dispatch;

import io.sluice.function.run.Functions;
import io.sluice.lock.LockStore;
import io.sluice.lock.PermitBudget;
import io.sluice.lock.PermitLine;
import io.sluice.queue.PoolRow;
import io.sluice.queue.PoolTable;
import io.sluice.queue.QueueStore;
import io.sluice.queue.QueueTx;
import io.sluice.store.Sql;
import io.sluice.store.Tx;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Gives the lines of permits their pools, and the pools their lines. */
@Component
public final class PermitLines implements PermitBudget.Source {
    private final QueueStore queues;
    private final LockStore locks;
    private final Functions functions;
    private final PoolMeters meters;

    /** The lines that one transaction has loaded. */
    private final class Loaded implements Tx.Part {
        final QueueTx queue;
        final Map<String, PoolPermits> byPool = new HashMap<>();

        Loaded(Tx tx) {
            queue = queues.of(tx);
        }

        @Override
        public void flush() {
            if (!byPool.isEmpty()) {
                byPool.values().forEach(permits -> permits.finish(queue, meters));
                queue.flush();
            }
        }
    }

    PermitLines(QueueStore queues, LockStore locks, Functions functions, PoolMeters meters) {
        this.queues = queues;
        this.locks = locks;
        this.functions = functions;
        this.meters = meters;
    }

    @Override
    public PermitBudget in(Tx tx, PermitLine line) {
        // A permit keeps the rate by the time of its grant, which a wait at the gate must not make too early.
        tx.requireClockAtTheGate();
        Loaded loaded = tx.part(Loaded.class, Loaded::new);
        PoolPermits permits =
                new PoolPermits(line, tx, tx.now(), () -> loaded.queue.findPool(line.pool()), functions, loaded.queue);
        loaded.byPool.put(line.pool(), permits);
        return permits;
    }

    @Override
    public PermitBudget reading(Sql sql, long now, PermitLine line) {
        PoolRow pool = PoolTable.find(sql, line.pool());
        return new PoolPermits(line, sql, now, () -> pool, functions, null);
    }

    /** Null, without a query, if the pool has no permits and nobody waits for one. */
    public @Nullable PermitLine lineOf(Tx tx, PoolRow pool) {
        PoolPermits permits = of(tx, pool);
        return permits == null ? null : permits.line;
    }

    @Nullable
    PoolPermits of(Tx tx, PoolRow pool) {
        if (pool.hasPermits()) {
            locks.permitsOf(tx, pool.name);
        }
        // An earlier command of this transaction may have granted the first permit, which the row does not yet show.
        return tx.part(Loaded.class, Loaded::new).byPool.get(pool.name);
    }
}
