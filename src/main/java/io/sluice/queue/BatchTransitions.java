package io.sluice.queue;

import static io.sluice.queue.Moment.NEVER;

import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;
import io.sluice.queue.BatchRow.Cancel;
import io.sluice.queue.BatchRow.Presence;
import io.sluice.store.Micros;
import io.sluice.store.Tx;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * Every way in which a batch can change. Only {@link QueueTx#change} hands one out, so the pool's sums always follow.
 */
public final class BatchTransitions {
    private static final int PAUSES_AT_IN_A_ROW = 20;
    private static final int DEFAULT_POOL_CONCURRENCY = 10;

    private final BatchRow batch;
    private final PoolTransitions pool;
    private final Tx tx;

    BatchTransitions(BatchRow batch, PoolTransitions pool, Tx tx) {
        this.batch = batch;
        this.pool = pool;
        this.tx = tx;
    }

    void uploaded(int largestItem, long nextSliceBy) {
        Assert.state(batch.presence == Presence.UPLOADING, "Only an upload takes items");
        batch.largestItem = Math.max(batch.largestItem, largestItem);
        batch.uploadDeadline = nextSliceBy;
    }

    void publish(NewBatch request) {
        Assert.state(batch.presence == Presence.UPLOADING, "Only an upload can be published");
        batch.presence = Presence.VISIBLE;
        batch.idempotencyKey =
                request.idempotency() == null ? null : request.idempotency().key();
        batch.queuedAt = batch.spec.startAt() == null ? tx.now() : Math.max(batch.spec.startAt(), tx.now());
        batch.uploadDeadline = NEVER;
        batch.expiresAt = request.expiresAt() == null ? NEVER : Micros.of(request.expiresAt());
        batch.blockDeadline = request.whenFull() == WhenFull.BLOCK ? tx.now() + Micros.of(request.blockFor()) : NEVER;
        adjust(request.pool().equals(PoolRow.DEFAULT) ? DEFAULT_POOL_CONCURRENCY : null, null);
        adjust(request.concurrency(), request.priority());
        goLast();
    }

    /** Null leaves a setting as it is. */
    public void adjust(@Nullable Integer concurrency, @Nullable Integer priority) {
        batch.concurrency = concurrency == null ? batch.concurrency : concurrency;
        batch.priority = priority == null ? batch.priority : priority;
    }

    /** A batch that has expired stays cancelled, but can then be retried. */
    public void expireAt(Instant time) {
        batch.expiresAt = Micros.of(time);
    }

    /** If it is paused already, the earlier reason stays, unless that pause was to end by itself. */
    public void pause(String reason) {
        batch.pausedReason = batch.isPaused() && !batch.awaitsRecovery ? batch.pausedReason : reason;
        batch.awaitsRecovery = false;
    }

    /** The call that a probe admitted has succeeded. */
    public void noteRecovery() {
        if (batch.awaitsRecovery) {
            clearPause();
        }
    }

    public void resume() {
        if (batch.isPaused()) {
            pool.probeSoon(batch);
        }
        clearPause();
    }

    private void clearPause() {
        batch.pausedReason = null;
        batch.awaitsRecovery = false;
        batch.failuresSinceResume = 0;
        batch.unknownOr401InARow = 0;
    }

    /** It touches no item, however many there are. See {@link Stage#shown}. Only an expiry is by nobody. */
    public void cancel(Cancel how, @Nullable String by) {
        if (batch.hasEnded()) {
            // Its state stays as it was reported. This shows only if a late result queues an item again.
            pause(
                    "It had ended when it was cancelled, and a late result has since queued an item. Cancel or resume it.");
            return;
        }
        if (!batch.isCancelled()) {
            batch.cancelledAt = tx.now();
            batch.cancelledBy = by;
        }
        if (batch.cancel != Cancel.INTERRUPT_CALLS) {
            batch.cancel = how;
            batch.readAhead.forget();
            batch.blockDeadline = NEVER;
        }
    }

    /** From now on the batch is not withdrawn, since the cancelled item may be replaced by one that runs. */
    void cancelItem(Stage from) {
        move(from, from.whenCancelled(), 1);
        batch.readAhead.forget();
        batch.blockDeadline = NEVER;
        // The batch may be asleep until that item's time, so it must look again.
        noteReady(tx.now());
    }

    /** Lets an ended batch run again. The items of a cancelled one must by now be stored as cancelled. */
    void reopen() {
        Assert.state(batch.hasEnded() && batch.waiting() == 0, "Only an ended batch can be reopened");
        batch.cancel = null;
        clearPause();
        batch.nextPosition = batch.spec.total();
        batch.queuedAt = tx.now();
        goLast();
    }

    public void delete() {
        if (batch.presence == Presence.VISIBLE && !batch.hasEnded()) {
            throw new Problem(
                    ErrorCode.BATCH_ACTIVE,
                    "This batch has not ended. Cancel it, let its calls finish, and then delete it.");
        }
        hide(
                switch (batch.presence) {
                    case VISIBLE, DELETED -> Presence.DELETED;
                    case UPLOADING, DISCARDED -> Presence.DISCARDED;
                });
    }

    /** Drops a batch with {@code whenFull: block} that found no slot. */
    public void withdraw() {
        Assert.state(batch.isBlocking(), "Only a batch that has not started can be withdrawn");
        hide(Presence.DISCARDED);
    }

    private void hide(Presence how) {
        batch.presence = how;
        batch.idempotencyKey = null;
    }

    void sweptTo(int position) {
        Assert.state(
                batch.presence == Presence.DELETED || batch.presence == Presence.DISCARDED,
                "Only a deleted batch is swept");
        batch.sweptTo = position;
    }

    public void move(Stage from, Stage to, int items) {
        Assert.state(batch.count(from) >= items, "A batch cannot move items that it does not have");
        batch.stages[from.code] -= items;
        batch.stages[to.code] += items;
    }

    /** Moves an item whose call has ended. It is not running if its replica was taken for dead, and reports late. */
    public void endCall(Stage from, Stage to) {
        move(from, to, 1);
        if (from != Stage.RUNNING) {
            batch.readAhead.forget();
        }
    }

    /** Moves an item because someone has retried or resolved it. */
    void revise(Stage from, Stage to) {
        move(from, to, 1);
        batch.revision++;
        batch.readAhead.forget();
    }

    public void claim(ReadyItem item) {
        Stage from = item.stage();
        Assert.state(batch.mayStartCalls() && from.isWaiting(), "Only a waiting item of a live batch can be claimed");
        move(from, Stage.RUNNING, 1);
        batch.readAhead.claimed(item);
        batch.capAtLastClaim = batch.cap(pool.batchSlots());
        batch.blockDeadline = NEVER;
        batch.startedAt = batch.hasStarted() ? batch.startedAt : tx.now();
    }

    /** For an item whose call has ended: whether it is known that no other item of the batch waits for its key. */
    public boolean endedAloneWithKey(long item) {
        return batch.readAhead.endedAlone(item);
    }

    public void advance(BatchRow.Cursor cursor) {
        batch.nextPosition = cursor.nextPosition();
        batch.passedFromEnd = cursor.passedFromEnd();
        batch.dueAt = cursor.dueAt();
    }

    /** One of its items will be ready at that time. */
    public void noteReady(long readyAt) {
        batch.dueAt = Math.min(batch.dueAt, readyAt);
    }

    public void noteError(@Nullable String error) {
        batch.lastError = error == null ? batch.lastError : error;
    }

    /** Pauses the batch if too many of its items have ended badly. */
    public void noteEnding(Stage stage) {
        pool.noteEnding(stage);
        batch.failuresSinceResume += stage == Stage.FAILED || stage == Stage.UNKNOWN ? 1 : 0;
        Integer tolerated = batch.spec.pauseAfterFailures();
        if (tolerated != null && batch.failuresSinceResume >= tolerated) {
            pause("%d items failed or are unknown, and pauseAfterFailures is %d."
                    .formatted(batch.failuresSinceResume, tolerated));
        }
    }

    /**
     * Pauses the batch if too many calls in a row go wrong. If its function has a probe, that pause can end by itself.
     */
    public void noteCall(Stage outcome, boolean got401, boolean hasProbe) {
        batch.unknownOr401InARow = outcome == Stage.UNKNOWN || got401 ? batch.unknownOr401InARow + 1 : 0;
        if (batch.unknownOr401InARow >= PAUSES_AT_IN_A_ROW && !batch.isPaused()) {
            pause(batch.unknownOr401InARow + " calls in a row ended unknown or 401."
                    + (hasProbe ? " It goes on once probeUrl answers and a call succeeds." : ""));
            batch.awaitsRecovery = hasProbe;
        }
    }

    public void goFirst() {
        batch.turn = 0;
    }

    public void goLast() {
        batch.turn = tx.nextNumber();
    }

    void moveToLane(String backend) {
        batch.lane = backend;
        pool.addSideLane(backend);
    }

    /** Runs after every change, and works out whether the batch has expired, ended, is ready, or will be later. */
    void derive() {
        long now = tx.now();
        // A batch whose items have all started does not expire, unless one of them comes back to wait.
        boolean mayExpire = batch.presence == Presence.VISIBLE && !batch.isCancelled() && batch.waiting() > 0;
        if (mayExpire && batch.expiresAt <= now) {
            cancel(Cancel.EXPIRED, null);
        }
        batch.expiryDue = mayExpire && batch.expiresAt > now ? batch.expiresAt : NEVER;
        boolean ended = batch.presence == Presence.VISIBLE && batch.hasEnded();
        // A late result can queue an unknown item again, so a pause outlasts the end while there is one.
        boolean pauseLasts = batch.isPaused() && !batch.awaitsRecovery && batch.count(Stage.UNKNOWN) > 0;
        if ((ended && !pauseLasts) || batch.isCancelled()) {
            clearPause();
        }
        batch.finishedAt = !ended ? NEVER : batch.finishedAt == NEVER ? now : batch.finishedAt;
        batch.keptFrom = ended && batch.counts().unknown() == 0 ? now : NEVER;
        batch.dueAt = batch.waiting() == 0 ? NEVER : batch.dueAt;
        Long startAt = batch.spec.startAt();
        long readyAt = batch.mayStartCalls() && batch.waiting() > 0
                ? Math.max(startAt == null ? 0 : startAt, batch.hasFreshItems() ? 0 : batch.dueAt)
                : NEVER;
        batch.lane = readyAt > now ? null : batch.lane == null ? BatchRow.MAIN_LANE : batch.lane;
        batch.wakeAt = readyAt > now ? readyAt : NEVER;
    }
}
