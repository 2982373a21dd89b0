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
import io.sluice.store.Shortcut;
import io.sluice.store.Store;
import io.sluice.store.Tx;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
    /** Most steps touch only their own pool, which no other replica's step does. */
    private static final Set<Shortcut> SHORTCUTS = Set.of(Shortcut.DECIDE_EARLY, Shortcut.SHARE_GATE);

    private final QueueStore queues;
    private final LockStore locks;
    private final Functions functions;
    private final PermitLines permits;
    private final boolean sharedStore;
    private final DispatchSettings settings;
    private final KeptSlots keptSlots = new KeptSlots();

    Steps(
            QueueStore queues,
            LockStore locks,
            Functions functions,
            PermitLines permits,
            Store store,
            DispatchSettings settings) {
        this.queues = queues;
        this.locks = locks;
        this.functions = functions;
        this.permits = permits;
        this.settings = settings;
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
                SHORTCUTS,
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
        StepBudget stepBudget =
                new StepBudget(queue, pool, permits.of(queue.tx, pool), request, recovery.take(request), moment);
        StepReport.Budget budget = stepBudget.budget;
        StepRequest withClosed = request.withClosed(pool.closedOrigins(moment.micros()));
        keys.wakeWaiting();
        Claimed claimed;
        if (pool.waiting() == 0 || pool.isPaused() || request.blockedBy() != null) {
            claimed = Claimed.nothing(request.blockedBy(), Moment.NEVER);
        } else if (stepBudget.closedBy() != null) {
            claimed = Claimed.nothing(stepBudget.closedBy(), Moment.NEVER);
        } else if (heapIsFull.getAsBoolean()) {
            claimed = Claimed.nothing(WaitingOn.MEMORY, moment.nanos() + ClaimLoop.LOOK_AGAIN);
        } else if (pool.version() != request.version() && request.unsent() > 0) {
            // The pool has changed, so claim nothing until the runner has given its unsent claims back.
            claimed = Claimed.nothing(pool.waitingOn(), moment.nanos());
        } else {
            claimed = keptSlots.claim(queue, pool, keys, budget, moment, left -> {
                ClaimPlanner planner = ClaimPlanner.of(withClosed, left, moment.nanos(), settings.claimAheadUnder());
                return new ClaimLoop(queue, pool, slots, planner, functions)
                        .run(() -> new Claimer(queue, pool, keys, slots, withClosed, moment));
            });
        }
        String toProbe = backendToProbe(queue, pool);
        WaitingOn waitingOn = stepBudget.finish(claimed);
        queue.change(pool, it -> it.stepped(waitingOn, withClosed.throttledTo()));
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
