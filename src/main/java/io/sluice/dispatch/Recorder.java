package io.sluice.dispatch;

import static io.sluice.store.Bulk.params;

import io.sluice.common.Text;
import io.sluice.function.Outcome;
import io.sluice.function.Reply;
import io.sluice.queue.BatchRow;
import io.sluice.queue.BatchTransitions;
import io.sluice.queue.KeyOrder;
import io.sluice.queue.Keyed;
import io.sluice.queue.Moment;
import io.sluice.queue.Nullables;
import io.sluice.queue.PoolRow;
import io.sluice.queue.QueueTx;
import io.sluice.queue.Stage;
import io.sluice.store.Bulk;
import io.sluice.store.Tx;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Ends claims in the store. */
final class Recorder {
    private static final int LONGEST_ERROR = 1_000;

    /** The ready time of an item that was given back before its first attempt. It puts it ahead of all retries. */
    private static final long BEFORE_ALL_RETRIES = KeyWaits.OFFERED + 1;

    private static final Bulk MATCH = new Bulk("SELECT id, stage FROM items WHERE id = ?number AND claim = ?number");
    private static final Bulk RECORD = new Bulk("""
            UPDATE items
            SET stage = ?number, ready_at = ?number, started_at = coalesce(?number, started_at), finished_at = ?number,
                status = ?number, truncated = ?flag, error = ?text, output = ?bytes, claim = ?number,
                repeats = ?flag, claimant = NULL, in_doubt = NULL, effect = NULL, deadline = NULL, cooldown = NULL
            WHERE id = ?number""");
    private static final Bulk UNCLAIM = new Bulk("""
            UPDATE items
            SET stage = ?number, ready_at = ?number, error = coalesce(?text, error), attempts = attempts - 1,
                started_at = CASE WHEN attempts > 1 THEN started_at END, finished_at = NULL, claim = NULL,
                repeats = ?flag
            WHERE id = ?number""");
    private static final Bulk END_COOLDOWN =
            new Bulk("DELETE FROM cooldowns WHERE pool = ?text AND claim = ?number AND item = ?number");
    private static final Bulk BEGIN_COOLDOWN =
            new Bulk("INSERT INTO cooldowns VALUES (?text, ?number, ?number, ?number)");

    private final QueueTx queue;
    private final Tx tx;
    private final PoolRow pool;
    private final KeyLocks keys;

    /**
     * How a claim ended, on the store's clock.
     *
     * @param startedAt null if its replica died, so that the outcome is only presumed
     * @param cooldownUntil until when its slot and lock key stay taken
     */
    record Ending(Claim claim, Outcome outcome, @Nullable Long startedAt, long endedAt, long cooldownUntil) {
        static Ending of(CallResult result, Moment moment) {
            long endedAt = moment.toMicros(result.endedAt());
            long cooldownUntil =
                    result.needsCooldown() ? endedAt + result.claim().cooldown() : 0;
            return new Ending(
                    result.claim(), result.outcome(), moment.toMicros(result.startedAt()), endedAt, cooldownUntil);
        }

        boolean isPresumed() {
            return startedAt == null;
        }
    }

    /** The rows that one call of {@link #record} writes. */
    private static final class Writes {
        final List<Bulk.Values> recorded = new ArrayList<>();
        final List<Bulk.Values> unclaimed = new ArrayList<>();
        final List<Bulk.Values> endedCooldowns = new ArrayList<>();
        final List<Bulk.Values> newCooldowns = new ArrayList<>();
        final List<Ending> withLocks = new ArrayList<>();
        final List<Keyed> finished = new ArrayList<>();
    }

    Recorder(QueueTx queue, PoolRow pool, KeyLocks keys) {
        this.queue = queue;
        this.tx = queue.tx;
        this.pool = pool;
        this.keys = keys;
    }

    /** For claims that may have been ended already, by a step that seemed to fail or by another replica. */
    void recordIfStillOpen(List<Ending> endings) {
        Map<Long, Stage> stages = new HashMap<>();
        tx.listEach(
                        MATCH,
                        endings,
                        ending -> params(ending.claim().item(), ending.claim().number()),
                        row -> Map.entry(row.number(), Stage.of(row.integer())))
                .forEach(item -> stages.put(item.getKey(), item.getValue()));
        record(endings, stages::get);
    }

    /** For claims that are known to be open. */
    void record(List<Ending> endings) {
        record(endings, _ -> Stage.RUNNING);
    }

    private void record(List<Ending> endings, Function<Long, @Nullable Stage> stages) {
        Map<BatchRow, List<Ending>> byBatch = new LinkedHashMap<>();
        for (Ending ending : endings) {
            BatchRow batch = queue.findBatch(ending.claim().batch());
            if (stages.apply(ending.claim().item()) != null && batch != null && batch.state() != null) {
                byBatch.computeIfAbsent(batch, _ -> new ArrayList<>()).add(ending);
            }
        }
        Writes writes = new Writes();
        byBatch.forEach((batch, its) -> queue.change(batch, it -> {
            for (Ending ending : its) {
                Verdict verdict = Verdict.of(ending.claim(), ending.outcome(), batch.spec.maxAttempts());
                end(ending, Objects.requireNonNull(stages.apply(ending.claim().item())), verdict, it, writes);
            }
        }));
        tx.updateEach(RECORD, writes.recorded, values -> values);
        tx.updateEach(UNCLAIM, writes.unclaimed, values -> values);
        tx.updateEach(END_COOLDOWN, writes.endedCooldowns, values -> values);
        tx.updateEach(BEGIN_COOLDOWN, writes.newCooldowns, values -> values);
        if (!byBatch.isEmpty()) {
            queue.change(pool, it -> it.noteResults(!writes.newCooldowns.isEmpty()));
        }
        keys.release(writes.withLocks);
        new KeyOrder(queue).promoteAfter(writes.finished);
    }

    private void end(Ending ending, Stage from, Verdict verdict, BatchTransitions batch, Writes writes) {
        Claim claim = ending.claim();
        Outcome outcome = ending.outcome();
        Reply reply = outcome.reply();
        Long readyAt = verdict.stage().isWaiting() ? readyAt(ending, verdict) : null;
        String error = outcome.error() == null ? null : Text.line(outcome.error(), LONGEST_ERROR);
        batch.move(from, verdict.stage(), 1);
        batch.noteReady(readyAt == null ? Moment.NEVER : readyAt);
        batch.noteError(error);
        if (verdict.sent()) {
            batch.noteCall(verdict.stage(), Objects.equals(reply.status(), 401), ending.isPresumed());
            writes.recorded.add(params(
                    verdict.stage().code,
                    readyAt,
                    ending.startedAt(),
                    readyAt == null ? ending.endedAt() : null,
                    reply.status(),
                    reply.truncated(),
                    error,
                    Nullables.bytes(reply.output()),
                    ending.isPresumed() ? claim.number() : null,
                    claim.repeats() || claim.mayHaveApplied(outcome),
                    claim.item()));
        } else {
            writes.unclaimed.add(params(verdict.stage().code, readyAt, error, claim.repeats(), claim.item()));
        }
        if (from != Stage.RUNNING) {
            // A replica that was taken for dead has reported after all. Its result replaces the presumed cooldown.
            writes.endedCooldowns.add(params(pool.name, claim.number(), claim.item()));
        }
        if (ending.cooldownUntil() > tx.now()) {
            writes.newCooldowns.add(params(pool.name, claim.number(), claim.item(), ending.cooldownUntil()));
        }
        if (claim.lockKey() != null) {
            writes.withLocks.add(ending);
            if (readyAt == null) {
                writes.finished.add(new Keyed(claim.item(), claim.lockKey()));
            }
        }
    }

    private long readyAt(Ending ending, Verdict verdict) {
        if (ending.outcome() instanceof Outcome.Withdrawn && ending.claim().attempt() == 1) {
            return BEFORE_ALL_RETRIES;
        }
        // After a presumed crash the retry waits out the cooldown, since the true result may still come in.
        return Math.max(tx.now() + verdict.delay(), ending.isPresumed() ? ending.cooldownUntil() : 0);
    }
}
