package io.sluice.pool;

import static io.sluice.store.Bulk.params;

import io.sluice.function.Call;
import io.sluice.function.Slot;
import io.sluice.function.Task;
import io.sluice.function.Terms;
import io.sluice.lock.Attempt;
import io.sluice.pool.ReadyItems.Ready;
import io.sluice.pool.ReadyItems.Taking;
import io.sluice.store.Bulk;
import io.sluice.store.Micros;
import io.sluice.store.Tx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Marks items as claimed, which must be on disk before they are sent. */
final class Claimer {
    private static final long SPARED_FOR = Micros.of(Duration.ofSeconds(5));

    /** After this long, an item that only ever fails is taken to be at fault, so that its key goes on. */
    private static final long FREE_PROBES_FOR = Duration.ofHours(1).toNanos();

    private static final Bulk CLAIM = new Bulk("""
            UPDATE items
            SET stage = 2, ready_at = NULL, attempts = ?number, claim = ?number, claimant = ?number, in_doubt = ?flag,
                effect = ?text, deadline = ?number, cooldown = ?number, started_at = ?number, key_sent_at = ?number
            WHERE id = ?number""");
    private static final Bulk GIVE_UP = new Bulk("""
            UPDATE items
            SET stage = 5, ready_at = NULL, finished_at = ?number, error = coalesce(error || ' ', '') || ?text
            WHERE id = ?number""");
    private static final String NOT_REPEATED =
            "It was not sent again, as its function is not idempotent or idempotentFor has passed.";
    private static final Bulk SPARE_ATTEMPT =
            new Bulk("UPDATE items SET attempt_base = attempt_base + 1 WHERE id = ?number");
    private static final Bulk PUT_OFF = new Bulk("UPDATE items SET ready_at = ?number WHERE id = ?number");

    private final Ledger ledger;
    private final Tx tx;
    private final PoolRow pool;
    private final KeyLocks keys;
    private final Plan plan;
    private final long startBy;

    private final List<Job> jobs = new ArrayList<>();
    private final List<Bulk.Values> claimed = new ArrayList<>();
    private final List<Long> spared = new ArrayList<>();
    private final List<Ready> givenUp = new ArrayList<>();
    private final List<Bulk.Values> putOff = new ArrayList<>();
    private final List<Keyed> lockedOut = new ArrayList<>();

    Claimer(Ledger ledger, PoolRow pool, KeyLocks keys, Plan plan, Times times) {
        this.ledger = ledger;
        this.tx = ledger.tx;
        this.pool = pool;
        this.keys = keys;
        this.plan = plan;
        startBy = times.nanos() + Claim.SHELF_LIFE.toNanos();
    }

    /** Claims up to that many items of each batch. A batch that yields fewer has moved on, or left the line. */
    List<Job> claim(Map<BatchRow, Integer> wanted, Function<BatchRow, Task> tasks) {
        if (keys.backAfterAMiss() != null) {
            // The slot that it could not use must stay free until the next step, which keeps it.
            return List.of();
        }
        ledger.writeNewItems();
        List<Taking> takings = ReadyItems.take(tx, wanted, batch -> pick(batch, tasks.apply(batch)));
        List<Keyed> keyed = keyed(takings.stream().flatMap(taking -> taking.items.stream()));
        if (!keyed.isEmpty()) {
            keys.announce(keyed);
        }
        Set<Long> firstOfKey = new KeyOrder(ledger).firstOfTheirKeys(keyed);
        long number = tx.nextNumber();
        for (Taking taking : takings) {
            BatchRow batch = taking.batch;
            Task task = tasks.apply(batch);
            String id = batch.spec.id().toString();
            ledger.change(batch, () -> {
                batch.dueAt = taking.dueAt;
                batch.nextPosition = taking.nextPosition;
                batch.passedFromEnd = taking.passedFromEnd;
                taking.items.forEach(item -> consider(batch, id, task, item, number, firstOfKey));
            });
        }
        write();
        return jobs;
    }

    /** A lock key is kept for an item only for a moment, so an item that has been offered one goes first. */
    private Pick pick(BatchRow batch, Task task) {
        return batch.dueAt == KeyWaits.OFFERED
                ? Pick.RETRIES_FIRST
                : plan.backend(task.backend()).pick();
    }

    private static List<Keyed> keyed(Stream<Ready> items) {
        return items.<Keyed>mapMulti((item, keyed) -> {
                    if (item.lockKey() != null) {
                        keyed.accept(new Keyed(item.id(), item.lockKey()));
                    }
                })
                .toList();
    }

    private void consider(BatchRow batch, String id, Task task, Ready item, long number, Set<Long> firstOfKey) {
        String key = item.lockKey();
        Plan.Backend backend = plan.backend(task.backend());
        int attempts = item.attempts() + 1 - item.attemptBase();
        // An outage should cost no item its last attempt while there are others, as yet untried, to show that it is
        // one.
        boolean lastInOutage =
                attempts > 1 && attempts == batch.spec.maxAttempts() && backend.seemsDownAfter(attempts - 1);
        Claim claim = claim(item, task.terms(), number, lastInOutage && isOnlyWayToProbe(item, backend));
        if (item.stage() == Stage.DOUBTED && !mayRepeat(item, task.terms())) {
            batch.move(item.stage(), Stage.UNKNOWN, 1);
            givenUp.add(item);
        } else if (lastInOutage && batch.hasFreshItems()) {
            putOff(batch, item, tx.now() + SPARED_FOR);
        } else if (key == null) {
            grant(batch, id, task, item, claim, null);
        } else if (!firstOfKey.contains(item.id())) {
            putOff(batch, item, Times.NEVER);
        } else {
            switch (keys.tryLock(claim, key, "batch " + id + " item " + ItemIds.position(item.id()))) {
                case Attempt.Granted granted -> grant(batch, id, task, item, claim, granted.fence());
                case Attempt.Held held -> {
                    putOff(batch, item, keys.nextLook(held, pool));
                    lockedOut.add(new Keyed(item.id(), key));
                }
            }
        }
    }

    /**
     * Since this item in doubt was queued, the pool's function may have changed, or the backend have forgotten the key.
     * Only someone who retries it when the key is already forgotten has taken that risk on.
     */
    private boolean mayRepeat(Ready item, Terms terms) {
        if (item.repeats() && !terms.effect().repeatable()) {
            return false;
        }
        Duration keyLife = terms.idempotentFor();
        long forgottenAt = keyLife == null ? Times.NEVER : keySentAt(item) + Micros.of(keyLife);
        return tx.now() < forgottenAt || (!item.repeats() && item.retriedAt() >= forgottenAt);
    }

    private long keySentAt(Ready item) {
        return item.attempts() > item.keyBase() && item.keySentAt() != null ? item.keySentAt() : tx.now();
    }

    /** The untried items of a lock key may not overtake, so its first item probes for them, and uses no attempt. */
    private boolean isOnlyWayToProbe(Ready item, Plan.Backend backend) {
        return item.lockKey() != null
                && backend.downFor() < FREE_PROBES_FOR
                && backend.streaks().refusedOutright() > 0
                && new KeyOrder(ledger).holdsItemsBack(ItemIds.batch(item.id()));
    }

    private Claim claim(Ready item, Terms terms, long number, boolean usesNoAttempt) {
        return new Claim(
                item.id(),
                number,
                plan.replica(),
                item.attempts() + 1,
                item.attemptBase() + (usesNoAttempt ? 1 : 0),
                item.stage() == Stage.DOUBTED,
                item.repeats(),
                terms.effect(),
                tx.now() + Micros.of(Claim.SHELF_LIFE) + Micros.of(terms.timeout()),
                Micros.of(terms.cooldown()),
                item.lockKey());
    }

    private void grant(BatchRow batch, String id, Task task, Ready item, Claim claim, @Nullable Long fence) {
        pool.slots = pool.settings.limit();
        batch.slots = batch.cap(pool.slots);
        batch.move(item.stage(), Stage.RUNNING, 1);
        batch.deadline = Times.NEVER;
        if (batch.startedAt == null) {
            batch.startedAt = tx.now();
        }
        int index = ItemIds.position(item.id());
        String key = id + "-" + index + (item.keyBase() == 0 ? "" : "-" + item.keyBase());
        Call call = new Call(id, index, claim.attempt(), item.item(), fence, key, Slot.UNGOVERNED);
        claimed.add(params(
                claim.attempt(),
                claim.number(),
                claim.claimant(),
                claim.inDoubt(),
                claim.effect().name(),
                claim.deadline(),
                claim.cooldown(),
                tx.now(),
                keySentAt(item),
                claim.item()));
        if (claim.attemptBase() != item.attemptBase()) {
            spared.add(item.id());
        }
        jobs.add(new Job(claim, task, task.backend(), call, batch.slots, batch.priority, startBy));
    }

    private void putOff(BatchRow batch, Ready item, long until) {
        putOff.add(params(Times.orNull(until), item.id()));
        batch.noteReady(until);
    }

    private void write() {
        tx.updateEach(CLAIM, claimed, values -> values);
        tx.updateEach(SPARE_ATTEMPT, spared, Bulk::params);
        tx.updateEach(PUT_OFF, putOff, values -> values);
        tx.updateEach(GIVE_UP, givenUp, item -> params(tx.now(), NOT_REPEATED, item.id()));
        keys.awaitKeys(lockedOut);
        new KeyOrder(ledger).promoteAfter(keyed(givenUp.stream()));
    }
}
