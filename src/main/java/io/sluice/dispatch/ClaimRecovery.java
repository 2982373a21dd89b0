package io.sluice.dispatch;

import io.sluice.function.Outcome;
import io.sluice.function.Reply;
import io.sluice.function.Task;
import io.sluice.function.Terms;
import io.sluice.queue.ItemIds;
import io.sluice.queue.Moment;
import io.sluice.queue.PoolRow;
import io.sluice.queue.QueueTx;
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
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Counts the slots that a pool's runner cannot use: those that cool down, and those of other replicas' calls. It also
 * ends claims that nobody holds any more, as after a crash or a commit whose answer was lost.
 */
final class ClaimRecovery {
    private static final Outcome CRASHED = new Outcome.MaybeApplied(
            Reply.NONE, "Sluice crashed or lost its store while this item was being sent.", false, true);
    private static final Bulk CLAIMS = new Bulk("""
            SELECT id, claim, claimant, attempts, attempt_base, in_doubt, repeats, effect, deadline, cooldown, lock_key,
                   sent_to
            FROM items WHERE batch = ?number AND stage = 2 AND stage <> 0 AND stage <> 3 ORDER BY position""");

    private final QueueTx queue;
    private final Tx tx;
    private final PoolRow pool;
    private final SlotClaims slots;
    private final Recorder recorder;
    private final LongFunction<@Nullable Task> functionOfBatch;
    private final boolean sharedStore;

    /** @param supervised whether its call is a program, which goes on without its replica */
    private record Found(Claim claim, boolean supervised) {}

    ClaimRecovery(
            QueueTx queue,
            PoolRow pool,
            SlotClaims slots,
            Recorder recorder,
            LongFunction<@Nullable Task> functionOfBatch,
            boolean sharedStore) {
        this.queue = queue;
        this.tx = queue.tx;
        this.pool = pool;
        this.slots = slots;
        this.recorder = recorder;
        this.functionOfBatch = functionOfBatch;
        this.sharedStore = sharedStore;
    }

    StepReport.Taken take(StepRequest request) {
        boolean holdsAll = pool.running() + slots.all().size() == request.held() && !request.lastStepInDoubt();
        Map<Long, Integer> claims = holdsAll ? Map.of() : othersClaims(request);
        Map<Long, Integer> taken = new HashMap<>(claims);
        if (pool.isCooling()) {
            countCooldowns(taken);
        }
        return new StepReport.Taken(taken, claims, sum(taken), sum(claims));
    }

    /** Ends the claims that nobody holds. Returns, by batch, the number that other live replicas hold. */
    private Map<Long, Integer> othersClaims(StepRequest request) {
        List<Long> alive = Roster.read(tx).alive();
        List<Ending> orphans = new ArrayList<>();
        Map<Long, Integer> held = new HashMap<>();
        List<Found> claims = new ArrayList<>();
        slots.all().forEach(claim -> claims.add(new Found(claim, false)));
        claims.addAll(tx.listEach(
                CLAIMS,
                queue.withClaims(pool),
                batch -> Bulk.params(batch.number()),
                row -> new Found(claim(row), SentTo.isProgram(row.textOrNull()))));
        for (Found found : claims) {
            Claim claim = found.claim();
            if (claim.claimant() == request.replica()) {
                if (claim.number() > request.lastClaim()) {
                    orphans.add(new Ending(
                            claim,
                            functionOfBatch.apply(claim.batch()),
                            new Outcome.Withdrawn(),
                            tx.now(),
                            tx.now(),
                            0));
                }
            } else if (alive.contains(claim.claimant())) {
                held.merge(claim.batch(), 1, Integer::sum);
            } else {
                orphans.add(new Ending(
                        claim,
                        functionOfBatch.apply(claim.batch()),
                        CRASHED,
                        null,
                        tx.now(),
                        (found.supervised() ? claim.deadline() : callEndedBy(claim)) + claim.cooldown()));
            }
        }
        recorder.record(orphans);
        return held;
    }

    /** On PostgreSQL a replica that seems dead may still be making calls. On SQLite it is certainly gone. */
    private long callEndedBy(Claim claim) {
        return Math.min(claim.deadline(), tx.now() + (sharedStore ? Micros.of(Claim.CALLS_OUTLIVE_REPLICA) : 0));
    }

    private void countCooldowns(Map<Long, Integer> taken) {
        record Cooldown(long item, long endsAt) {}
        List<Cooldown> cooldowns = tx.list(
                "SELECT item, ends_at FROM cooldowns WHERE pool = ?",
                row -> new Cooldown(row.number(), row.number()),
                pool.name);
        if (cooldowns.removeIf(cooldown -> cooldown.endsAt() <= tx.now())) {
            tx.update("DELETE FROM cooldowns WHERE pool = ? AND ends_at <= ?", pool.name, tx.now());
        }
        cooldowns.forEach(cooldown -> taken.merge(ItemIds.batch(cooldown.item()), 1, Integer::sum));
        long nextEnd = cooldowns.stream().mapToLong(Cooldown::endsAt).min().orElse(Moment.NEVER);
        queue.change(pool, it -> it.nextCooldownEndsAt(nextEnd));
    }

    private static int sum(Map<Long, Integer> counts) {
        return counts.values().stream().mapToInt(Integer::intValue).sum();
    }

    private static Claim claim(Row row) throws SQLException {
        return new Claim(
                Purpose.CALL,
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
