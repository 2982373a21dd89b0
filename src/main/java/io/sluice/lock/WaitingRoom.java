package io.sluice.lock;

import io.sluice.store.Chores;
import io.sluice.store.Replicas;
import io.sluice.store.Signals;
import io.sluice.store.Store;
import io.sluice.store.StoreUnavailableException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Gatherers;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Puts waiters in line, tries for their keys when their alarms are due, and takes out those that leave. If the store
 * fails to take one out, that is tried again until it works.
 */
@Component
final class WaitingRoom {
    private static final long RETRY_MICROS = 500_000;
    private static final int KEYS_A_POLL = 500;
    private static final int WAITERS_A_RETRY = 100;
    private static final Duration PAUSE_A_KEY = Duration.ofNanos(200_000);

    private final Store store;
    private final LockStore locks;
    private final LocalWaiters waiters;
    private final Replicas replicas;
    private final Chores chores;

    /**
     * Waiters that were answered with an error, and may still be in line or hold their keys. They are kept apart from
     * the {@link LocalWaiters}, which forget a waiter as soon as it is granted.
     */
    private final Set<Waiter> abandoned = ConcurrentHashMap.newKeySet();

    WaitingRoom(Store store, LockStore locks, LocalWaiters waiters, Replicas replicas, Chores chores, Signals signals) {
        this.store = store;
        this.locks = locks;
        this.waiters = waiters;
        this.replicas = replicas;
        this.chores = chores;
        waiters.onAlarm(this::tryAgain);
        if (store.isShared()) {
            signals.subscribe(LocalWaiters.TOPIC, waiters::onSignal, Duration.ofMillis(250), this::poll);
        }
    }

    /** Returns false if too many wait already. Otherwise the waiter has its result, or is in line until it leaves. */
    boolean enter(Waiter waiter) {
        if (!waiters.add(waiter)) {
            return false;
        }
        try {
            acquireOrStandInLine(waiter, false);
            return true;
        } catch (RuntimeException e) {
            leaveLater(waiter);
            throw e;
        }
    }

    /**
     * Ends the wait.
     *
     * @param clientPresent whether the client can still be told of a grant; if not, one is given back
     */
    AcquireResult leave(Waiter waiter, boolean clientPresent) {
        waiter.leaving = true;
        if (clientPresent && waiter.result.isDone()) {
            return waiter.result.join();
        }
        try {
            AcquireResult result =
                    locks.write(waiter.asked.keys(), rules -> rules.withdraw(waiter.asked, waiter.id, clientPresent));
            waiters.settle(waiter.id, result);
            return result;
        } catch (RuntimeException e) {
            leaveLater(waiter);
            throw e;
        }
    }

    private void leaveLater(Waiter waiter) {
        waiter.leaving = true;
        abandoned.add(waiter);
    }

    boolean hasAbandoned() {
        return !abandoned.isEmpty();
    }

    /** Takes the abandoned waiters out of line, and releases whatever they were granted. */
    @Scheduled(fixedRate = RETRY_MICROS, timeUnit = TimeUnit.MICROSECONDS)
    void retryLeaving() {
        chores.run("give back the locks of waiters that left", () -> {
            if (!hasAbandoned()) {
                return false;
            }
            List<Waiter> some = abandoned.stream().limit(WAITERS_A_RETRY).toList();
            List<String> keys = some.stream()
                    .flatMap(waiter -> waiter.asked.keys().stream())
                    .toList();
            List<AcquireResult> results = locks.write(
                    keys,
                    rules -> some.stream()
                            .map(waiter -> rules.withdraw(waiter.asked, waiter.id, false))
                            .toList());
            for (int i = 0; i < some.size(); i++) {
                waiters.settle(some.get(i).id, results.get(i));
                abandoned.remove(some.get(i));
            }
            return true;
        });
    }

    private void tryAgain(Waiter waiter) {
        try {
            if (waiter.isWaiting()) {
                acquireOrStandInLine(waiter, true);
            }
        } catch (RuntimeException e) {
            // Whatever went wrong, a waiter with no alarm would block its line until its wait ran out.
            waiters.setAlarmHere(waiter.id, store.now() + RETRY_MICROS);
            if (!(e instanceof StoreUnavailableException)) {
                throw e;
            }
        }
    }

    private void acquireOrStandInLine(Waiter waiter, boolean again) {
        long replica = replicas.self().id();
        AcquireResult result = locks.write(waiter.asked.keys(), rules -> {
            // This command may run after the one that took the waiter out of line, and must not put it back.
            boolean hasLeft = again && !waiter.isWaiting();
            return hasLeft ? new AcquireResult.Queued() : rules.await(waiter.asked, waiter.id, replica, again);
        });
        if (result instanceof AcquireResult.Queued) {
            waiter.replica = replica;
        } else {
            waiters.settle(waiter.id, result);
        }
    }

    /** Sets the alarms that lost signals would have set. With nobody waiting here it asks the store nothing. */
    private void poll() {
        waiters.all().forEach(this::rejoinIfEvicted);
        List<String> keys = waiters.all().stream()
                .map(waiter -> waiter.asked.keys().getFirst())
                .distinct()
                .toList();
        keys.stream()
                .gather(Gatherers.windowFixed(KEYS_A_POLL))
                .flatMap(some -> locks.readAlarms(some).stream())
                .forEach(alarm -> waiters.setAlarmHere(alarm.waiterId(), alarm.at()));
        Chores.pause(PAUSE_A_KEY.multipliedBy(keys.size()));
    }

    /** If this replica was taken for dead, its waiters were taken out of line, and must ask again. */
    private void rejoinIfEvicted(Waiter waiter) {
        if (waiter.replica != 0 && waiter.replica != replicas.self().id()) {
            waiter.replica = 0;
            waiters.setAlarmHere(waiter.id, store.now());
        }
    }
}
