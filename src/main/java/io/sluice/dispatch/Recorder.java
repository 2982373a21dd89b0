package io.sluice.dispatch;

import static io.sluice.store.Bulk.params;

import io.sluice.common.Text;
import io.sluice.function.Outcome;
import io.sluice.function.Reply;
import io.sluice.function.run.Inquiring;
import io.sluice.function.run.Inquiry;
import io.sluice.queue.BatchRow;
import io.sluice.queue.BatchTransitions;
import io.sluice.queue.CancelItems;
import io.sluice.queue.ItemHistory;
import io.sluice.queue.KeyOrder;
import io.sluice.queue.Keyed;
import io.sluice.queue.Moment;
import io.sluice.queue.Nullables;
import io.sluice.queue.PoolRow;
import io.sluice.queue.QueueTx;
import io.sluice.queue.SharedKeys;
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

    /** The ready time that puts an item ahead of all retries, as when it was given back before its first attempt. */
    static final long BEFORE_ALL_RETRIES = KeyWaits.OFFERED + 1;

    private static final Bulk MATCH = new Bulk("SELECT id, stage FROM items WHERE id = ?number AND claim = ?number");
    private static final Bulk RECORD = new Bulk("""
            UPDATE items
            SET stage = ?number, ready_at = ?number, started_at = coalesce(?number, started_at), finished_at = ?number,
                status = ?number, truncated = ?flag, error = ?text, output = ?bytes, claim = ?number,
                repeats = ?flag, headers = ?bytes, accepted = accepted OR coalesce(status / 100 = 2, FALSE),
                claimant = NULL, in_doubt = NULL, effect = NULL, deadline = NULL, cooldown = NULL, %s
            WHERE id = ?number""".formatted(ItemHistory.ADD));
    private static final Bulk UNCLAIM = new Bulk("""
            UPDATE items
            SET stage = ?number, ready_at = ?number, error = coalesce(?text, error), attempts = attempts - 1,
                started_at = CASE WHEN attempts > 1 THEN started_at END, finished_at = NULL, claim = NULL,
                repeats = ?flag
            WHERE id = ?number""");
    private static final Bulk NOTE_REFUSAL = new Bulk("UPDATE items SET failed_before = TRUE WHERE id = ?number");
    private static final Bulk END_COOLDOWN =
            new Bulk("DELETE FROM cooldowns WHERE pool = ?text AND claim = ?number AND item = ?number");
    private static final Bulk BEGIN_COOLDOWN =
            new Bulk("INSERT INTO cooldowns VALUES (?text, ?number, ?number, ?number)");

    private final QueueTx queue;
    private final Tx tx;
    private final PoolRow pool;
    private final KeyLocks keys;
    private final SlotClaims slots;

    /** The rows that one call of {@link #record} writes. */
    private final class Writes {
        final Findings findings = new Findings(queue);
        final List<Long> refused = new ArrayList<>();
        final List<Long> waitingAgain = new ArrayList<>();
        final List<Bulk.Values> recorded = new ArrayList<>();
        final List<Bulk.Values> unclaimed = new ArrayList<>();
        final List<Bulk.Values> endedCooldowns = new ArrayList<>();
        final List<Bulk.Values> newCooldowns = new ArrayList<>();
        final List<Ending> withLocks = new ArrayList<>();
        final List<Keyed> called = new ArrayList<>();
        final List<Keyed> finished = new ArrayList<>();
    }

    Recorder(QueueTx queue, PoolRow pool, KeyLocks keys, SlotClaims slots) {
        this.queue = queue;
        this.tx = queue.tx;
        this.pool = pool;
        this.keys = keys;
        this.slots = slots;
    }

    /** For claims that may have been ended already, by a step that seemed to fail or by another replica. */
    void recordIfStillOpen(List<Ending> endings) {
        Map<Long, Stage> stages = new HashMap<>();
        tx.listEach(
                        MATCH,
                        endings.stream()
                                .filter(ending -> ending.claim().purpose().sendsItem())
                                .toList(),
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
        List<Ending> ofSlots = new ArrayList<>();
        for (Ending ending : endings) {
            BatchRow batch = queue.findBatch(ending.claim().batch());
            if (!ending.claim().purpose().sendsItem()) {
                ofSlots.add(ending);
            } else if (stages.apply(ending.claim().item()) != null && batch != null && batch.state() != null) {
                byBatch.computeIfAbsent(batch, _ -> new ArrayList<>()).add(ending);
            }
        }
        Writes writes = new Writes();
        byBatch.forEach((batch, its) -> queue.change(batch, it -> {
            for (Ending ending : its) {
                Verdict verdict = Verdict.of(ending.claim(), ending.outcome(), batch.spec.maxAttempts())
                        .orConfirming(
                                Inquiring.inquiryOf(ending.function()),
                                ending.outcome().reply());
                end(ending, Objects.requireNonNull(stages.apply(ending.claim().item())), verdict, it, writes);
            }
        }));
        tx.updateEach(RECORD, writes.recorded, values -> values);
        tx.updateEach(UNCLAIM, writes.unclaimed, values -> values);
        tx.updateEach(NOTE_REFUSAL, writes.refused, Bulk::params);
        writes.findings.write();
        if (!ofSlots.isEmpty()) {
            endSlotClaims(ofSlots, writes);
        }
        tx.updateEach(END_COOLDOWN, writes.endedCooldowns, values -> values);
        tx.updateEach(BEGIN_COOLDOWN, writes.newCooldowns, values -> values);
        if (!byBatch.isEmpty() || !ofSlots.isEmpty()) {
            queue.change(pool, it -> it.noteResults(!writes.newCooldowns.isEmpty()));
        }
        keys.release(writes.withLocks);
        CancelItems.stopIfAsked(queue, writes.waitingAgain);
        new KeyOrder(queue).promoteAfter(writes.finished);
        new SharedKeys(queue).letOutAfter(writes.called);
    }

    private void endSlotClaims(List<Ending> endings, Writes writes) {
        slots.remove(endings.stream().map(Ending::claim).toList());
        List<Ending> inquiries = new ArrayList<>();
        for (Ending ending : endings) {
            coolDown(ending, pool.isCooling(), writes);
            BatchRow batch = queue.findBatch(ending.claim().batch());
            if (ending.claim().purpose() != Purpose.PROBE) {
                inquiries.add(ending);
            } else if (batch != null && !ending.isPresumed() && ending.outcome().error() != null) {
                queue.change(
                        batch,
                        it -> it.noteError(
                                fit("The probe failed. " + ending.outcome().error())));
            }
        }
        Findings findings = new Findings(queue);
        findings.record(inquiries);
        findings.write();
    }

    /** If a replica that was taken for dead reports after all, its result replaces the presumed cooldown. */
    private void coolDown(Ending ending, boolean mayBeLate, Writes writes) {
        Claim claim = ending.claim();
        if (mayBeLate) {
            writes.endedCooldowns.add(params(pool.name, claim.number(), claim.item()));
        }
        if (ending.cooldownUntil() > tx.now()) {
            writes.newCooldowns.add(params(pool.name, claim.number(), claim.item(), ending.cooldownUntil()));
        }
    }

    static @Nullable String fit(@Nullable String error) {
        return error == null ? null : Text.line(error, LONGEST_ERROR);
    }

    private void end(Ending ending, Stage from, Verdict verdict, BatchTransitions batch, Writes writes) {
        Claim claim = ending.claim();
        Outcome outcome = ending.outcome();
        Reply reply = outcome.reply();
        Long readyAt = verdict.stage().isWaiting() ? readyAt(ending, verdict) : null;
        Inquiry inquiry = Inquiring.inquiryOf(ending.function());
        String error = fit(
                verdict.stage() == Stage.UNKNOWN && inquiry != null
                        ? outcome.error() + " " + InquiryRules.NOTHING_TO_ASK_BY
                        : outcome.error());
        batch.endCall(from, verdict.stage());
        batch.noteReady(readyAt == null ? Moment.NEVER : readyAt);
        batch.noteError(verdict.stage() == Stage.CONFIRMING && reply.is2xx() ? null : error);
        if (verdict.sent()) {
            noteCall(ending, verdict.stage(), batch);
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
                    Nullables.bytes(reply.headers()),
                    ItemHistory.lineOfCall(ending.endedAt(), verdict.stage(), reply.status(), error),
                    claim.item()));
        } else {
            writes.unclaimed.add(params(verdict.stage().code, readyAt, error, claim.repeats(), claim.item()));
        }
        if (verdict.stage() == Stage.CONFIRMING) {
            writes.findings.begin(claim.item(), Objects.requireNonNull(readyAt), ending.callEndedBy(), claim.inDoubt());
        } else if (outcome instanceof Outcome.NotApplied refusal
                && (!refusal.overloaded() || (inquiry != null && inquiry.mayRemember(reply)))) {
            // The backend has looked at this attempt, so a later inquiry may be told of its failure.
            writes.refused.add(claim.item());
        }
        if (readyAt != null) {
            writes.waitingAgain.add(claim.item());
        }
        coolDown(ending, from != Stage.RUNNING, writes);
        if (claim.lockKey() != null) {
            writes.withLocks.add(ending);
        }
        if (claim.lockKey() != null && !batch.endedAloneWithKey(claim.item())) {
            Keyed item = new Keyed(claim.item(), claim.lockKey());
            if (verdict.sent()) {
                writes.called.add(item);
            }
            if (readyAt == null) {
                writes.finished.add(item);
            }
        }
    }

    private static void noteCall(Ending ending, Stage stage, BatchTransitions batch) {
        Reply reply = ending.outcome().reply();
        // A crash is not the backend's fault.
        if (!ending.isPresumed()) {
            batch.noteCall(stage, Objects.equals(reply.status(), 401), Inquiring.probeOf(ending.function()) != null);
        }
        batch.noteEnding(stage);
        boolean accepted = stage == Stage.SUCCEEDED || (stage == Stage.CONFIRMING && reply.is2xx());
        if (accepted && ending.claim().purpose() == Purpose.ADMITTED_CALL) {
            batch.noteRecovery();
        }
    }

    private long readyAt(Ending ending, Verdict verdict) {
        if (verdict.stage() == Stage.CONFIRMING) {
            Inquiry inquiry = Objects.requireNonNull(Inquiring.inquiryOf(ending.function()));
            return InquiryRules.firstInquiryAt(inquiry, ending.callEndedBy(), ending.cooldownUntil());
        } else if (ending.outcome() instanceof Outcome.Withdrawn
                && ending.claim().attempt() == 1) {
            return BEFORE_ALL_RETRIES;
        }
        // After a presumed crash the retry waits out the cooldown, since the true result may still come in.
        return Math.max(tx.now() + verdict.delay(), ending.isPresumed() ? ending.cooldownUntil() : 0);
    }
}
