package io.sluice.dispatch;

import static io.sluice.store.Bulk.params;

import io.sluice.function.Call;
import io.sluice.function.Slot;
import io.sluice.function.Task;
import io.sluice.function.Terms;
import io.sluice.function.run.Inquiring;
import io.sluice.lock.ItemLockResult;
import io.sluice.queue.BatchRow;
import io.sluice.queue.BatchTransitions;
import io.sluice.queue.ItemEvent;
import io.sluice.queue.ItemHistory;
import io.sluice.queue.ItemIds;
import io.sluice.queue.KeyOrder;
import io.sluice.queue.Keyed;
import io.sluice.queue.Moment;
import io.sluice.queue.PoolRow;
import io.sluice.queue.QueueTx;
import io.sluice.queue.ReadyItem;
import io.sluice.queue.ReadyItems;
import io.sluice.queue.ReadyItems.Taking;
import io.sluice.queue.SharedKeys;
import io.sluice.queue.Stage;
import io.sluice.store.Bulk;
import io.sluice.store.Micros;
import io.sluice.store.Tx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes claims, which must be on disk before their calls, inquiries or probes are sent. */
final class Claimer {
    private static final long SPARED_FOR = Micros.of(Duration.ofSeconds(5));

    private static final Bulk GIVE_UP = new Bulk("""
            UPDATE items
            SET stage = 5, ready_at = NULL, finished_at = ?number, error = coalesce(error || ' ', '') || ?text, %s
            WHERE id = ?number""".formatted(ItemHistory.ADD));
    private static final String NOT_REPEATED =
            "It was not sent again, as its function is not idempotent or idempotentFor has passed.";
    private static final Bulk PUT_OFF = new Bulk("UPDATE items SET ready_at = ?number WHERE id = ?number");

    private final QueueTx queue;
    private final Tx tx;
    private final PoolRow pool;
    private final KeyLocks keys;
    private final StepRequest request;
    private final SlotClaims slots;
    private final Findings findings;
    private final Inquiries inquiries;
    private final Moment moment;

    private final List<Job> jobs = new ArrayList<>();
    private final NewClaims claims;
    private final List<ReadyItem> notRepeated = new ArrayList<>();
    private final List<ReadyItem> givenUp = new ArrayList<>();
    private final List<Bulk.Values> putOff = new ArrayList<>();
    private final List<Keyed> lockedOut = new ArrayList<>();

    /** A batch that is being claimed from. Its claims are of no use after {@code shareEnds}, when a window may change. */
    record Target(BatchRow row, String id, Task task, long claimNumber, int cap, long shareEnds, Moment moment) {
        /** {@code toRun} is the batch's task itself, or its inquiry or probe. */
        Job job(Claim claim, Task toRun, Call call) {
            long sendBy = moment.toNanos(Math.min(row.expiresAt(), shareEnds));
            long startBy = Math.min(moment.nanos() + Claim.GOOD_FOR.toNanos(), sendBy);
            return new Job(
                    claim,
                    task,
                    toRun,
                    call.tracedBy(row.spec.submitter().traceparent()),
                    cap,
                    row.priority(),
                    startBy,
                    sendBy);
        }
    }

    Claimer(QueueTx queue, PoolRow pool, KeyLocks keys, SlotClaims slots, StepRequest request, Moment moment) {
        this.queue = queue;
        this.tx = queue.tx;
        this.pool = pool;
        this.keys = keys;
        this.request = request;
        this.slots = slots;
        findings = new Findings(queue);
        inquiries = new Inquiries(tx, pool, findings);
        claims = new NewClaims(tx);
        this.moment = moment;
    }

    /** Claims up to that many items of each batch. It may be fewer, as when their lock keys are held. */
    List<Job> claim(Map<BatchRow, Integer> wanted, Function<BatchRow, Task> tasks) {
        if (keys.backAfterAMiss() != null) {
            // An item needs a slot and its lock key at once, so leave this slot free for it. See KeptSlots.
            return List.of();
        }
        queue.writeNewItems();
        long number = tx.nextNumber();
        SlotClaimer slotClaimer = new SlotClaimer(queue, request, slots, inquiries, tasks);
        Map<BatchRow, Target> targets = new HashMap<>();
        wanted.keySet().forEach(batch -> targets.put(batch, target(batch, tasks.apply(batch), number)));
        Map<BatchRow, Integer> ofItems = new LinkedHashMap<>(wanted);
        ofItems.keySet().removeIf(batch -> probesInstead(Objects.requireNonNull(targets.get(batch)), slotClaimer));
        List<Taking> takings =
                ReadyItems.take(tx, ofItems, batch -> ClaimRules.pick(batch, backend(tasks.apply(batch))));
        inquiries.load(takings, batch -> InquiryRules.usesAnswer(tasks.apply(batch)));
        List<ReadyItem> keyed = takings.stream()
                .flatMap(taking -> taking.items.stream())
                .filter(item -> item.lockKey() != null && item.stage() != Stage.CONFIRMING)
                .toList();
        if (!keyed.isEmpty()) {
            keys.announce(keyed);
        }
        Set<Long> firstOfKey = new KeyOrder(queue).firstOfTheirKeys(keyed);
        for (Taking taking : takings) {
            Target batch = Objects.requireNonNull(targets.get(taking.batch));
            queue.change(batch.row, change -> {
                change.advance(taking.cursor());
                for (ReadyItem item : taking.items) {
                    if (!batch.row.mayStartCalls()) {
                        // Giving up on an earlier item has just paused the batch.
                        putOff(change, item, tx.now());
                    } else if (item.stage() == Stage.CONFIRMING) {
                        addIfAny(slotClaimer.inquire(batch, change, item));
                    } else {
                        consider(batch, change, item, firstOfKey);
                    }
                }
            });
        }
        write(slotClaimer);
        return jobs;
    }

    private StepRequest.Backend backend(Task function) {
        return request.backend(function.backend());
    }

    private Target target(BatchRow batch, Task task, long claimNumber) {
        return new Target(
                batch,
                batch.spec.id().toString(),
                task,
                claimNumber,
                batch.cap(pool.settings().limit()),
                pool.settings().shareHoldsUntil(tx.now()),
                moment);
    }

    /** Returns true if none of the batch's items may go just now. */
    private boolean probesInstead(Target batch, SlotClaimer slotClaimer) {
        if (batch.row.awaitsRecovery() && Inquiring.probeOf(batch.task) == null) {
            queue.change(batch.row, it -> it.pause("It paused itself, and its function no longer has a probeUrl."));
            return true;
        }
        return addIfAny(slotClaimer.probe(batch));
    }

    private boolean addIfAny(@Nullable Job job) {
        return job != null && jobs.add(job);
    }

    private void consider(Target batch, BatchTransitions change, ReadyItem item, Set<Long> firstOfKey) {
        String key = item.lockKey();
        StepRequest.Backend backend = backend(batch.task);
        boolean lastInOutage = ClaimRules.isLastAttemptInOutage(item, batch.row.spec.maxAttempts(), backend);
        boolean free = lastInOutage
                && ClaimRules.mayProbeForFree(item, backend)
                && new KeyOrder(queue).holdsItemsBack(batch.row);
        Claim claim = claim(batch, item, ClaimRules.purpose(batch.task, batch.row, backend), free);
        if (!ClaimRules.isSafeToSend(item, batch.task.terms(), tx.now())) {
            stopRepeating(batch, change, item);
        } else if (lastInOutage && batch.row.hasFreshItems()) {
            putOff(change, item, tx.now() + SPARED_FOR);
        } else if (key == null) {
            addJob(batch, change, item, claim, null);
        } else if (!batch.row.sharesKeys() && !firstOfKey.contains(item.id())) {
            putOff(change, item, Moment.NEVER);
        } else {
            switch (keys.tryLock(claim, key, batch.row)) {
                case ItemLockResult.Acquired granted -> addJob(batch, change, item, claim, granted.fence());
                case ItemLockResult.Held held -> {
                    putOff(change, item, keys.nextLook(held, pool));
                    lockedOut.add(new Keyed(item.id(), key));
                }
            }
        }
    }

    private void stopRepeating(Target batch, BatchTransitions change, ReadyItem item) {
        notRepeated.add(item);
        if (Inquiring.inquiryOf(batch.task) == null) {
            change.move(item.stage(), Stage.UNKNOWN, 1);
            givenUp.add(item);
        } else {
            change.move(item.stage(), Stage.CONFIRMING, 1);
            change.noteReady(tx.now());
            findings.begin(item.id(), tx.now(), tx.now(), true);
        }
    }

    private Claim claim(Target batch, ReadyItem item, Purpose purpose, boolean usesNoAttempt) {
        Terms terms = batch.task.terms();
        return new Claim(
                purpose,
                item.id(),
                batch.claimNumber,
                request.replica(),
                item.attempts() + 1,
                item.attemptBase() + (usesNoAttempt ? 1 : 0),
                item.stage() == Stage.DOUBTED,
                item.repeats(),
                terms.effect(),
                Claim.deadline(terms, tx.now()),
                Micros.of(terms.cooldown()),
                item.lockKey());
    }

    private void addJob(Target batch, BatchTransitions change, ReadyItem item, Claim claim, @Nullable Long fence) {
        change.claim(item);
        int index = ItemIds.position(item.id());
        String key = batch.id + "-" + index + (item.keyBase() == 0 ? "" : "-" + item.keyBase());
        Call call = new Call(batch.id, index, claim.attempt(), item.item(), fence, key, null, Slot.UNGOVERNED);
        claims.add(item, claim, batch.task);
        jobs.add(batch.job(claim, batch.task, call));
    }

    private void putOff(BatchTransitions change, ReadyItem item, long until) {
        putOff.add(params(Moment.orNull(until), item.id()));
        change.noteReady(until);
    }

    private void write(SlotClaimer slotClaimer) {
        claims.write();
        tx.updateEach(PUT_OFF, putOff, values -> values);
        tx.updateEach(GIVE_UP, givenUp, item -> params(tx.now(), NOT_REPEATED, givingUp(), item.id()));
        slotClaimer.write();
        findings.write();
        keys.awaitKeys(lockedOut);
        new KeyOrder(queue).promoteAfter(Keyed.among(givenUp));
        new SharedKeys(queue).letOutAfter(Keyed.among(notRepeated));
    }

    private String givingUp() {
        return ItemHistory.line(ItemEvent.change(tx.now(), ItemEvent.Kind.EXPIRY, Stage.UNKNOWN, NOT_REPEATED, null));
    }
}
