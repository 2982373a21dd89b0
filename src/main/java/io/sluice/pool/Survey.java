package io.sluice.pool;

import io.sluice.function.Outcome;
import io.sluice.function.Reply;
import io.sluice.function.Terms;
import io.sluice.store.Bulk;
import io.sluice.store.Micros;
import io.sluice.store.Roster;
import io.sluice.store.Row;
import io.sluice.store.Tx;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Accounts for the slots of a pool that its runner does not hold. This one look serves a restart, a takeover, a
 * hand-over with calls under way, and a commit whose answer was lost.
 */
final class Survey {
    private static final Outcome CRASHED = new Outcome.MaybeApplied(
            Reply.NONE, "Sluice crashed or lost its store while this item was being sent.", false, true);
    private static final Bulk CLAIMS = new Bulk("""
            SELECT id, claim, claimant, attempts, attempt_base, in_doubt, repeats, effect, deadline, cooldown, lock_key
            FROM items WHERE batch = ?number AND stage = 2 AND stage <> 0 AND stage <> 3 ORDER BY position""");

    private final Ledger ledger;
    private final Tx tx;
    private final PoolRow pool;
    private final Recorder recorder;
    private final boolean sharedStore;

    Survey(Ledger ledger, PoolRow pool, Recorder recorder, boolean sharedStore) {
        this.ledger = ledger;
        this.tx = ledger.tx;
        this.pool = pool;
        this.recorder = recorder;
        this.sharedStore = sharedStore;
    }

    Report.Taken take(Plan plan) {
        if (pool.running == plan.held() && !plan.unsure() && !pool.resting) {
            return Report.Taken.NONE;
        }
        Map<Long, Integer> claims = pool.running == plan.held() && !plan.unsure() ? Map.of() : othersClaims(plan);
        Map<Long, Integer> taken = new HashMap<>(claims);
        if (pool.resting) {
            countRests(taken);
        }
        return new Report.Taken(taken, claims, sum(taken), sum(claims));
    }

    /** Ends the claims that nobody holds, and counts by batch those that other live replicas do. */
    private Map<Long, Integer> othersClaims(Plan plan) {
        List<Long> alive = Roster.read(tx).alive();
        List<Recorder.Ending> orphans = new ArrayList<>();
        Map<Long, Integer> held = new HashMap<>();
        for (Claim claim :
                tx.listEach(CLAIMS, ledger.withClaims(pool), batch -> Bulk.params(batch.number()), Survey::claim)) {
            if (claim.claimant() == plan.replica()) {
                if (claim.number() > plan.lastClaim()) {
                    orphans.add(new Recorder.Ending(claim, new Outcome.Withdrawn(), tx.now(), tx.now(), 0));
                }
            } else if (alive.contains(claim.claimant())) {
                held.merge(claim.batch(), 1, Integer::sum);
            } else {
                orphans.add(new Recorder.Ending(claim, CRASHED, null, tx.now(), callEndedBy(claim) + claim.cooldown()));
            }
        }
        recorder.record(orphans);
        return held;
    }

    /** On a shared store the claimant may only be cut off. The embedded store's last process is certainly gone. */
    private long callEndedBy(Claim claim) {
        return Math.min(claim.deadline(), tx.now() + (sharedStore ? Micros.of(Claim.GRACE) : 0));
    }

    private void countRests(Map<Long, Integer> taken) {
        record Rest(long item, long endsAt) {}
        List<Rest> rests = tx.list(
                "SELECT item, ends_at FROM rests WHERE pool = ?",
                row -> new Rest(row.number(), row.number()),
                pool.name);
        if (rests.removeIf(rest -> rest.endsAt() <= tx.now())) {
            tx.update("DELETE FROM rests WHERE pool = ? AND ends_at <= ?", pool.name, tx.now());
        }
        for (Rest rest : rests) {
            taken.merge(ItemIds.batch(rest.item()), 1, Integer::sum);
            pool.wakeAt = Math.min(pool.wakeAt, rest.endsAt());
        }
        pool.resting = !rests.isEmpty();
    }

    private static int sum(Map<Long, Integer> counts) {
        return counts.values().stream().mapToInt(Integer::intValue).sum();
    }

    private static Claim claim(Row row) throws SQLException {
        return new Claim(
                row.number(),
                row.number(),
                row.number(),
                row.integer(),
                row.integer(),
                row.flag(),
                row.flag(),
                Terms.Effect.valueOf(row.text()),
                row.number(),
                row.number(),
                row.textOrNull());
    }
}
