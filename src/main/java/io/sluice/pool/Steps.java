package io.sluice.pool;

import io.sluice.function.Functions;
import io.sluice.function.Json;
import io.sluice.function.Task;
import io.sluice.lock.ItemLocks;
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
    private final Ledgers ledgers;
    private final ItemLocks locks;
    private final Functions functions;
    private final boolean sharedStore;
    private final KeptSlots keptSlots = new KeptSlots();

    Steps(Ledgers ledgers, ItemLocks locks, Functions functions, Store store) {
        this.ledgers = ledgers;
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
    Command<Report> of(Plan plan, ToLongFunction<Tx> runnerClock, BooleanSupplier heapIsFull) {
        return new Command<>() {
            @Override
            public void announce(Tx tx) {
                Ledger ledger = ledgers.of(tx);
                ledger.wantPool(plan.pool());
                plan.results().forEach(result -> ledger.wantBatch(result.claim().batch()));
            }

            @Override
            public Report apply(Tx tx) {
                return step(
                        ledgers.of(tx),
                        plan,
                        new Times(tx.now(), runnerClock.applyAsLong(tx)),
                        heapIsFull.getAsBoolean());
            }
        };
    }

    private Report step(Ledger ledger, Plan plan, Times times, boolean heapIsFull) {
        PoolRow pool = ledger.findPool(plan.pool());
        if (pool == null) {
            return new Report(plan.version(), -1, Map.of(), null, List.of(), false, null, Times.NEVER);
        }
        KeyLocks keys = new KeyLocks(ledger, locks);
        Recorder recorder = new Recorder(ledger, pool, keys);
        Survey survey = new Survey(ledger, pool, recorder, sharedStore);
        List<Recorder.Ending> endings = plan.results().stream()
                .map(result -> Recorder.Ending.of(result, times))
                .toList();
        // Others end only a dead replica's claims, and a dead replica runs no pool.
        if (pool.runner == plan.replica() && !plan.unsure()) {
            recorder.record(endings);
        } else {
            recorder.recordIfStillOpen(endings);
        }
        closeOrigins(pool, plan, times);
        if (pool.runner != plan.replica()) {
            if (plan.unsure()) {
                survey.take(plan);
                ledger.changed(pool);
            }
            return new Report(
                    pool.version,
                    pool.backoffResets,
                    cancelled(ledger, pool, plan),
                    null,
                    List.of(),
                    false,
                    null,
                    Times.NEVER);
        }

        Line line = new Line(ledger, pool);
        line.wakeSleepers();
        Report.Budget budget = new Report.Budget(
                pool.settings.limit(),
                pool.settings.intervalNanos(),
                plan.lastStart() == null ? times.toNanos(pacedUntil(pool, times.micros())) : plan.lastStart(),
                survey.take(plan),
                pool.isShared(),
                times.nanos() + Claim.SHELF_LIFE.toNanos());
        Plan heeded = plan.withClosed(pool.closedOrigins.keySet());
        keys.wakeWaiting();
        Refill.Filled filled;
        if (pool.queued == 0 || pool.paused || plan.hindrance() != null) {
            filled = Refill.Filled.nothing(plan.hindrance());
        } else if (heapIsFull) {
            filled = new Refill.Filled(List.of(), WaitingOn.MEMORY, times.nanos() + Refill.LOOK_AGAIN);
        } else if (pool.version != plan.version() && plan.unsent() > 0) {
            // Those claims are void, and their items should go first once they have been given back.
            filled = new Refill.Filled(List.of(), pool.waitingOn, times.nanos());
        } else {
            filled = keptSlots.refill(
                    ledger,
                    pool,
                    keys,
                    budget,
                    times,
                    left -> new Refill(ledger, pool, line, heeded, left, functions)
                            .run(times.nanos(), () -> new Claimer(ledger, pool, keys, heeded, times)));
        }
        noteProgress(pool, heeded, filled, times.toMicros(budget.pacedUntil()), times.micros());
        ledger.changed(pool);
        return new Report(
                pool.version,
                pool.backoffResets,
                cancelled(ledger, pool, plan),
                pool.deleted ? null : budget,
                filled.jobs(),
                budget.taken().claims() == 0,
                takeProbeRequest(ledger, pool),
                Math.min(filled.nextStep(), times.toNanos(pool.nextWake())));
    }

    private @Nullable String takeProbeRequest(Ledger ledger, PoolRow pool) {
        BatchRow batch = pool.probeFor == null ? null : ledger.findBatch(pool.probeFor);
        pool.probeFor = null;
        Json function = batch == null ? null : batch.function(pool);
        Task task = function == null ? null : functions.storedIfReady(function);
        return task == null ? null : task.backend();
    }

    /** {@code Retry-After} is kept in the store, so that it outlasts a restart and a move. */
    private static void closeOrigins(PoolRow pool, Plan plan, Times times) {
        for (Result result : plan.results()) {
            if (result.retryAfter() > 0 && !pool.deleted) {
                pool.closedOrigins.merge(
                        result.backend(), times.toMicros(result.endedAt() + result.retryAfter()), Math::max);
            }
        }
        pool.closedOrigins.values().removeIf(until -> until <= times.micros());
    }

    /** A later time than any claim allows was stored before the clock was set back. */
    private static long pacedUntil(PoolRow pool, long now) {
        return Math.min(pool.pacedUntil, now + Micros.of(Claim.SHELF_LIFE));
    }

    private static void noteProgress(PoolRow pool, Plan plan, Refill.Filled filled, long lastStart, long now) {
        pool.needsStep = false;
        pool.waitingOn = filled.waitingOn();
        // A call that has started may still be waiting for its connection, and be sent later.
        pool.pacedUntil = plan.held() + filled.jobs().size() > 0
                ? now + Micros.of(Claim.SHELF_LIFE)
                : Math.max(lastStart, Math.min(pool.pacedUntil, now));
        pool.throttledTo = plan.backends().values().stream()
                .filter(Plan.Backend::isSpared)
                .map(Plan.Backend::window)
                .min(Integer::compare)
                .map(window -> Math.max(window, 1))
                .orElse(null);
    }

    private static Map<Long, BatchRow.Cancel> cancelled(Ledger ledger, PoolRow pool, Plan plan) {
        Map<Long, BatchRow.Cancel> cancelled = new HashMap<>();
        if (pool.version != plan.version() && plan.held() > 0) {
            for (BatchRow batch : ledger.withClaims(pool)) {
                if (batch.cancel != null) {
                    cancelled.put(batch.number(), batch.cancel);
                }
            }
        }
        return cancelled;
    }
}
