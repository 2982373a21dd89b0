package io.sluice.dispatch;

import static io.sluice.store.Bulk.params;

import io.sluice.common.Text;
import io.sluice.function.Outcome;
import io.sluice.function.Reply;
import io.sluice.queue.BatchRow;
import io.sluice.queue.BatchTransitions;
import io.sluice.queue.KeyOrder;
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

    /** The ready time of an item that was given back untried, which should not wait behind those that keep failing. */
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

    private record Change(
            Ending ending,
            Stage from,
            Verdict verdict,
            @Nullable Long readyAt,
            @Nullable String error) {
        Claim claim() {
            return ending.claim();
        }

        KeyLocks.Release release() {
            return new KeyLocks.Release(claim(), ending.cooldownUntil());
        }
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
        Map<BatchRow, List<Change>> byBatch = new LinkedHashMap<>();
        List<Change> changes = new ArrayList<>();
        for (Ending ending : endings) {
            Stage from = stages.apply(ending.claim().item());
            BatchRow batch = queue.findBatch(ending.claim().batch());
            if (from != null && batch != null && batch.state() != null) {
                Change change = judge(ending, from, batch);
                changes.add(change);
                byBatch.computeIfAbsent(batch, _ -> new ArrayList<>()).add(change);
            }
        }
        byBatch.forEach((batch, its) -> queue.change(batch, it -> its.forEach(change -> count(it, change))));
        writeItems(changes);
        writeCooldowns(changes);
        List<Change> keyed = changes.stream()
                .filter(change -> change.claim().lockKey() != null)
                .toList();
        keys.release(keyed.stream().map(Change::release).toList());
        new KeyOrder(queue)
                .promoteAfter(keyed.stream()
                        .filter(change -> change.readyAt() == null)
                        .map(change -> change.release().keyed())
                        .toList());
    }

    private Change judge(Ending ending, Stage from, BatchRow batch) {
        Verdict verdict = Verdict.of(ending.claim(), ending.outcome(), batch.spec.maxAttempts());
        // After a presumed crash the retry waits out the cooldown, since the true result may still come in.
        long readyAt = Math.max(tx.now() + verdict.delay(), ending.isPresumed() ? ending.cooldownUntil() : 0);
        if (ending.outcome() instanceof Outcome.Withdrawn && ending.claim().attempt() == 1) {
            readyAt = BEFORE_ALL_RETRIES;
        }
        String error = ending.outcome().error();
        return new Change(
                ending,
                from,
                verdict,
                verdict.stage().isWaiting() ? readyAt : null,
                error == null ? null : Text.line(error, LONGEST_ERROR));
    }

    private static void count(BatchTransitions batch, Change change) {
        batch.move(change.from(), change.verdict().stage(), 1);
        batch.noteReady(Objects.requireNonNullElse(change.readyAt(), Moment.NEVER));
        batch.noteError(change.error());
        if (change.verdict().sent()) {
            batch.noteCall(
                    change.verdict().stage(),
                    Objects.equals(change.ending().outcome().reply().status(), 401),
                    change.ending().isPresumed());
        }
    }

    private void writeItems(List<Change> changes) {
        tx.updateEach(
                RECORD,
                changes.stream().filter(change -> change.verdict().sent()).toList(),
                change -> {
                    Ending ending = change.ending();
                    Reply reply = ending.outcome().reply();
                    return params(
                            change.verdict().stage().code,
                            change.readyAt(),
                            ending.startedAt(),
                            change.readyAt() == null ? ending.endedAt() : null,
                            reply.status(),
                            reply.truncated(),
                            change.error(),
                            Nullables.bytes(reply.output()),
                            ending.isPresumed() ? change.claim().number() : null,
                            change.claim().repeats() || change.claim().mayHaveApplied(ending.outcome()),
                            change.claim().item());
                });
        tx.updateEach(
                UNCLAIM,
                changes.stream().filter(change -> !change.verdict().sent()).toList(),
                change -> params(
                        change.verdict().stage().code,
                        change.readyAt(),
                        change.error(),
                        change.claim().repeats(),
                        change.claim().item()));
    }

    /** If a replica that was taken for dead reports after all, its result replaces the cooldown presumed for it. */
    private void writeCooldowns(List<Change> changes) {
        tx.updateEach(
                END_COOLDOWN,
                changes.stream()
                        .filter(change -> change.from() != Stage.RUNNING)
                        .toList(),
                change -> params(
                        pool.name, change.claim().number(), change.claim().item()));
        List<Change> cooling = changes.stream()
                .filter(change -> change.ending().cooldownUntil() > tx.now())
                .toList();
        tx.updateEach(
                BEGIN_COOLDOWN,
                cooling,
                change -> params(
                        pool.name,
                        change.claim().number(),
                        change.claim().item(),
                        change.ending().cooldownUntil()));
        if (!changes.isEmpty()) {
            queue.change(pool, it -> it.noteResults(!cooling.isEmpty()));
        }
    }
}
