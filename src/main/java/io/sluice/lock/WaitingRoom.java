package io.sluice.lock;

import io.sluice.store.Chores;
import io.sluice.store.Replicas;
import io.sluice.store.Store;
import io.sluice.store.StoreUnavailableException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Sees a waiter through: into line, to a grant when its alarm rings, and out of line whatever the store does. */
@Component
final class WaitingRoom {
    private static final long RETRY_MICROS = 500_000;
    private static final int KEYS_A_POLL = 500;
    private static final int WAITERS_A_RETRY = 100;

    private final Store store;
    private final LockStore locks;
    private final Seats seats;
    private final Replicas replicas;
    private final Chores chores;
    private final Pace polling = new Pace(Duration.ofNanos(200_000));

    /**
     * Waiters that were answered with an error, and may still be in line or hold their keys. They are kept apart from
     * the {@link Seats}, which forget a waiter as soon as it is granted.
     */
    private final Set<Waiter> abandoned = ConcurrentHashMap.newKeySet();

    WaitingRoom(Store store, LockStore locks, Seats seats, Replicas replicas, Chores chores) {
        this.store = store;
        this.locks = locks;
        this.seats = seats;
        this.replicas = replicas;
        this.chores = chores;
        seats.onAlarm(this::look);
    }

    /** False if there is no room. Otherwise the waiter has its outcome, or is in line and must get it or leave. */
    boolean enter(Waiter waiter) {
        if (!seats.add(waiter)) {
            return false;
        }
        try {
            long replica = replicas.self().id();
            note(
                    waiter,
                    replica,
                    store.write(locks.command(
                            waiter.ask.keys(), rules -> rules.await(waiter.ask, waiter.seat, replica, false))));
            return true;
        } catch (RuntimeException e) {
            leaveLater(waiter);
            throw e;
        }
    }

    /**
     * Ends the wait.
     *
     * @param listening whether the client can still be told of a grant; if not, one is given back
     */
    Outcome leave(Waiter waiter, boolean listening) {
        waiter.leaving = true;
        if (listening && waiter.outcome.isDone()) {
            return waiter.outcome.join();
        }
        try {
            Outcome outcome = urgently(waiter, rules -> rules.withdraw(waiter.ask, waiter.seat, listening));
            seats.settle(waiter.seat, outcome);
            return outcome;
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

    /** Takes the abandoned out of line, and gives back whatever they were granted. */
    @Scheduled(fixedRate = RETRY_MICROS, timeUnit = TimeUnit.MICROSECONDS)
    void retryLeaving() {
        chores.run("give back the locks of waiters that left", () -> {
            if (!hasAbandoned()) {
                return false;
            }
            List<Waiter> some = abandoned.stream().limit(WAITERS_A_RETRY).toList();
            List<String> keys =
                    some.stream().flatMap(waiter -> waiter.ask.keys().stream()).toList();
            List<Outcome> outcomes = store.write(locks.command(
                    keys,
                    rules -> some.stream()
                            .map(waiter -> rules.withdraw(waiter.ask, waiter.seat, false))
                            .toList()));
            for (int i = 0; i < some.size(); i++) {
                seats.settle(some.get(i).seat, outcomes.get(i));
                abandoned.remove(some.get(i));
            }
            return true;
        });
    }

    private void look(Waiter waiter) {
        try {
            if (waiter.isWaiting()) {
                long replica = replicas.self().id();
                // Asked again in the command, which may come after the one that took the waiter out of line.
                note(
                        waiter,
                        replica,
                        urgently(
                                waiter,
                                rules -> waiter.isWaiting()
                                        ? rules.await(waiter.ask, waiter.seat, replica, true)
                                        : new Outcome.Queued()));
            }
        } catch (RuntimeException e) {
            // Whatever went wrong, a waiter with no alarm would block its line until its wait ran out.
            seats.callHere(waiter.seat, store.now() + RETRY_MICROS);
            if (!(e instanceof StoreUnavailableException)) {
                throw e;
            }
        }
    }

    private void note(Waiter waiter, long replica, Outcome outcome) {
        if (outcome instanceof Outcome.Queued) {
            waiter.replica = replica;
        } else {
            seats.settle(waiter.seat, outcome);
        }
    }

    private Outcome urgently(Waiter waiter, Function<LockRules, Outcome> rule) {
        return store.write(locks.command(waiter.ask.keys(), rule));
    }

    /** Stands in for calls from other replicas that were lost. With nobody waiting here it asks the store nothing. */
    @Scheduled(fixedRate = 250)
    void poll() {
        if (store.isShared() && !seats.all().isEmpty() && polling.isRested()) {
            chores.run("look at the lines", () -> {
                rejoinIfLapsed();
                List<String> keys = seats.all().stream()
                        .map(waiter -> waiter.ask.keys().getFirst())
                        .distinct()
                        .toList();
                for (int from = 0; from < keys.size(); from += KEYS_A_POLL) {
                    List<String> some = keys.subList(from, Math.min(keys.size(), from + KEYS_A_POLL));
                    store.read(sql -> locks.callsFor(sql, some, store.now()))
                            .forEach(call -> seats.callHere(call.seat(), call.at()));
                }
                polling.restAfter(keys.size());
                return false;
            });
        }
    }

    /** If this replica was taken for dead, its waiters lost their places. */
    private void rejoinIfLapsed() {
        long self = replicas.self().id();
        for (Waiter waiter : seats.all()) {
            if (waiter.replica != 0 && waiter.replica != self) {
                waiter.replica = 0;
                seats.callHere(waiter.seat, store.now());
            }
        }
    }
}
