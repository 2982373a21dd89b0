package io.sluice.dispatch;

import io.sluice.dispatch.ClaimLoop.Claimed;
import io.sluice.function.Task;
import io.sluice.function.run.Functions;
import io.sluice.json.Json;
import io.sluice.lock.LockStore;
import io.sluice.queue.BatchRow;
import io.sluice.queue.Moment;
import io.sluice.queue.PoolRow;
import io.sluice.queue.QueueStore;
import io.sluice.queue.QueueTx;
import io.sluice.queue.ReadyBatches;
import io.sluice.queue.WaitingOn;
import io.sluice.store.Command;
import io.sluice.store.Micros;
import io.sluice.store.Store;
import io.sluice.store.Tx;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * A runner's one write, the step: record what has finished and claim what is next. A step decides from the store
 * alone, so whatever any replica did to the pool or its batches a moment ago is obeyed.
 */
@Component
final class Steps {
    private final QueueStore queues;
    private final LockStore locks;
    private final Functions functions;
    private final boolean sharedStore;
    private final KeptSlots keptSlots = new KeptSlots();

    Steps(QueueStore queues, LockStore locks, Functions functions, Store store) {
        this.queues = queues;
        this.locks = locks;
        this.functions = functions;
        sharedStore = store.isShared();
    }

    /**
     * A step to give to the store.
     *
     * @param runnerClock tells the runner's time at the start of a transaction
     * @param heapIsFull asked at the last moment, as the steps of many pools may have been planned at once
     */
    Command<StepReport> of(StepRequest request, ToLongFunction<Tx> runnerClock, BooleanSupplier heapIsFull) {
        return Command.of(
                tx -> {
                    queues.of(tx).wantPool(request.pool());
                    request.results()
                            .forEach(result ->
                                    queues.of(tx).wantBatch(result.claim().batch()));
                },
                tx -> step(queues.of(tx), request, new Moment(tx.now(), runnerClock.applyAsLong(tx)), heapIsFull));
    }

    private StepReport step(QueueTx queue, StepRequest request, Moment moment, BooleanSupplier heapIsFull) {
        PoolRow pool = queue.findPool(request.pool());
        if (pool == null) {
            return StepReport.notTheRunner(request.version(), -1, Map.of());
        }
        KeyLocks keys = new KeyLocks(queue, locks);
        SlotClaims slots = new SlotClaims(queue, pool);
        Recorder recorder = new Recorder(queue, pool, keys, slots);
        ClaimRecovery recovery =
                new ClaimRecovery(queue, pool, slots, recorder, number -> function(queue, pool, number), sharedStore);
        record(queue, pool, recorder, request, moment);
        if (pool.runner() != request.replica()) {
            if (request.lastStepInDoubt()) {
                recovery.take(request);
            }
            return StepReport.notTheRunner(pool.version(), pool.backoffResets(), cancelled(queue, pool, request));
        }
        new ReadyBatches(queue, pool).wakeSleepers();
        StepReport.Budget budget = new StepReport.Budget(
                pool.settings().limit(),
                pool.settings().intervalNanos(),
                request.lastStart() == null ? moment.toNanos(pacedUntil(pool, moment.micros())) : request.lastStart(),
                recovery.take(request),
                pool.isShared(),
                moment.nanos() + Claim.GOOD_FOR.toNanos());
        StepRequest withClosed = request.withClosed(pool.closedOrigins(moment.micros()));
        keys.wakeWaiting();
        Claimed claimed;
        if (pool.waiting() == 0 || pool.isPaused() || request.blockedBy() != null) {
            claimed = Claimed.nothing(request.blockedBy(), Moment.NEVER);
        } else if (heapIsFull.getAsBoolean()) {
            claimed = Claimed.nothing(WaitingOn.MEMORY, moment.nanos() + ClaimLoop.LOOK_AGAIN);
        } else if (pool.version() != request.version() && request.unsent() > 0) {
            // The pool has changed, so claim nothing until the runner has given its unsent claims back.
            claimed = Claimed.nothing(pool.waitingOn(), moment.nanos());
        } else {
            claimed = keptSlots.claim(queue, pool, keys, budget, moment, left -> {
                ClaimPlanner planner = ClaimPlanner.of(withClosed, left, moment.nanos());
                return new ClaimLoop(queue, pool, slots, planner, functions)
                        .run(() -> new Claimer(queue, pool, keys, slots, withClosed, moment));
            });
        }
        String toProbe = backendToProbe(queue, pool);
        // Tells a later runner when the last call may be sent. One that is still connecting may be sent later.
        long pacedUntil = request.held() + claimed.jobs().size() > 0
                ? moment.micros() + Micros.of(Claim.GOOD_FOR)
                : Math.max(moment.toMicros(budget.pacedUntil()), Math.min(pool.pacedUntil(), moment.micros()));
        queue.change(pool, it -> it.stepped(claimed.waitingOn(), pacedUntil, withClosed.throttledTo()));
        return new StepReport(
                pool.version(),
                pool.backoffResets(),
                cancelled(queue, pool, request),
                pool.isDeleted() ? null : budget,
                claimed.jobs(),
                budget.taken().claims() == 0,
                toProbe,
                Math.min(claimed.nextStep(), moment.toNanos(pool.nextWake())));
    }

    private static void record(QueueTx queue, PoolRow pool, Recorder recorder, StepRequest request, Moment moment) {
        List<Ending> endings = request.results().stream()
                .map(result -> Ending.of(result, moment))
                .toList();
        // While this replica runs the pool and its last step committed, nobody else can have ended these claims.
        if (pool.runner() == request.replica() && !request.lastStepInDoubt()) {
            recorder.record(endings);
        } else {
            recorder.recordIfStillOpen(endings);
        }
        for (CallResult result : request.results()) {
            if (result.retryAfter() > 0) {
                long until = moment.toMicros(result.endedAt() + result.retryAfter());
                queue.change(pool, it -> it.closeOrigin(result.function().backend(), until));
            }
        }
    }

    private @Nullable String backendToProbe(QueueTx queue, PoolRow pool) {
        Long number = pool.probeFor();
        Task task = number == null ? null : function(queue, pool, number);
        return task == null ? null : task.backend();
    }

    private @Nullable Task function(QueueTx queue, PoolRow pool, long batchNumber) {
        BatchRow batch = queue.findBatch(batchNumber);
        Json function = batch == null ? null : batch.function(pool);
        return function == null ? null : functions.storedIfReady(function);
    }

    /** No claim can be valid for longer than this, so a later time means that the clock has been set back. */
    private static long pacedUntil(PoolRow pool, long now) {
        return Math.min(pool.pacedUntil(), now + Micros.of(Claim.GOOD_FOR));
    }

    private static Map<Long, BatchRow.Cancel> cancelled(QueueTx queue, PoolRow pool, StepRequest request) {
        Map<Long, BatchRow.Cancel> cancelled = new HashMap<>();
        if (pool.version() != request.version() && request.held() > 0) {
            for (BatchRow batch : queue.withClaims(pool)) {
                BatchRow.Cancel cancel = batch.cancel();
                if (cancel != null) {
                    cancelled.put(batch.number(), cancel);
                }
            }
        }
        return cancelled;
    }
}
