package io.sluice.dispatch;

import static io.sluice.store.Bulk.params;

import io.sluice.queue.BatchRow;
import io.sluice.queue.PoolRow;
import io.sluice.queue.QueueTx;
import io.sluice.store.Bulk;
import io.sluice.store.Row;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One pool's claims that send no item, during one step. Inquiries and probes are stored apart from the items, so that
 * an item can be resolved, cancelled or deleted while its inquiry still counts against the limit.
 */
final class SlotClaims {
    private static final String OF_POOL =
            "SELECT purpose, item, claim, claimant, deadline, cooldown FROM slot_claims WHERE pool = ?";
    private static final Bulk ADD =
            new Bulk("INSERT INTO slot_claims VALUES (?text, ?number, ?number, ?text, ?number, ?number, ?number)");
    private static final Bulk REMOVE =
            new Bulk("DELETE FROM slot_claims WHERE pool = ?text AND claim = ?number AND item = ?number");

    private final QueueTx queue;
    private final PoolRow pool;
    private final Set<Claim> open = new HashSet<>();
    private final Map<Long, Integer> byBatch = new HashMap<>();

    SlotClaims(QueueTx queue, PoolRow pool) {
        this.queue = queue;
        this.pool = pool;
        if (pool.hasSlotClaims()) {
            queue.tx.list(OF_POOL, SlotClaims::read, pool.name).forEach(this::count);
        }
    }

    List<Claim> all() {
        return List.copyOf(open);
    }

    int of(BatchRow batch) {
        return byBatch.getOrDefault(batch.number(), 0);
    }

    void add(List<Claim> claims) {
        claims.forEach(this::count);
        queue.tx.updateEach(
                ADD,
                claims,
                claim -> params(
                        pool.name,
                        claim.number(),
                        claim.item(),
                        claim.purpose().name(),
                        claim.claimant(),
                        claim.deadline(),
                        claim.cooldown()));
        tellThePool();
    }

    /** Some may be gone already, as when their replica was taken for dead. */
    void remove(List<Claim> claims) {
        claims.stream().filter(open::remove).forEach(claim -> byBatch.merge(claim.batch(), -1, Integer::sum));
        queue.tx.updateEach(REMOVE, claims, claim -> params(pool.name, claim.number(), claim.item()));
        tellThePool();
    }

    private void count(Claim claim) {
        open.add(claim);
        byBatch.merge(claim.batch(), 1, Integer::sum);
    }

    private void tellThePool() {
        if (pool.hasSlotClaims() == open.isEmpty()) {
            queue.change(pool, it -> it.noteSlotClaims(!open.isEmpty()));
        }
    }

    private static Claim read(Row row) throws SQLException {
        return Claim.ofSlot(
                Purpose.valueOf(row.text()), row.number(), row.number(), row.number(), row.number(), row.number());
    }
}
