package io.sluice.lock;

import io.sluice.store.Signals;
import io.sluice.store.Store;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** This replica's waiters, each with an alarm that any replica can set. No method blocks. */
@Component
final class Seats implements AutoCloseable {
    private static final String TOPIC = "locks";
    private static final long TICK_MILLIS = 250;

    /** An alarm gets a timer only when it is this near. Most never are, so no timer has to be cancelled. */
    private static final long NEAR_MICROS = 2 * TICK_MILLIS * 1_000;

    private final Store store;
    private final Signals signals;
    private final Semaphore room;
    private final Map<Long, Waiter> waiters = new ConcurrentHashMap<>();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("lock-alarms").daemon().factory());
    private volatile Consumer<Waiter> onAlarm = _ -> {};

    Seats(Store store, Signals signals, LockSettings settings) {
        this.store = store;
        this.signals = signals;
        room = new Semaphore(settings.maxWaiters());
        signals.subscribe(TOPIC, subject -> {
            String[] seatAndTime = subject.split(" ", 2);
            callHere(Long.parseLong(seatAndTime[0]), Long.parseLong(seatAndTime[1]));
        });
    }

    /** The action runs on a virtual thread of its own. */
    void onAlarm(Consumer<Waiter> action) {
        onAlarm = action;
    }

    /** False if there is no room. */
    boolean add(Waiter waiter) {
        boolean admitted = room.tryAcquire(waiter.ask.keys().size());
        if (admitted) {
            waiters.put(waiter.seat, waiter);
        }
        return admitted;
    }

    /** The seat is in no line any more. */
    void settle(long seat, Outcome outcome) {
        Waiter waiter = waiters.remove(seat);
        if (waiter != null) {
            room.release(waiter.ask.keys().size());
            waiter.outcome.complete(outcome);
        }
    }

    Collection<Waiter> all() {
        return waiters.values();
    }

    @Nullable
    Ask askOf(long seat) {
        Waiter waiter = waiters.get(seat);
        return waiter != null && waiter.isWaiting() ? waiter.ask : null;
    }

    void call(Turns.Call call) {
        if (!callHere(call.seat(), call.at())) {
            signals.send(TOPIC, call.seat() + " " + call.at());
        }
    }

    /** Brings the seat's alarm forward to that time. False if the seat is not on this replica. */
    boolean callHere(long seat, long at) {
        Waiter waiter = waiters.get(seat);
        if (waiter != null && waiter.alarm.getAndAccumulate(at, Math::min) > at) {
            check(waiter);
        }
        return waiter != null;
    }

    @Scheduled(fixedRate = TICK_MILLIS)
    void tick() {
        waiters.values().forEach(this::check);
    }

    private void check(Waiter waiter) {
        long at = waiter.alarm.get();
        if (at == Waiter.NO_ALARM || waiter.outcome.isDone()) {
            return;
        }
        long delay = at - store.now();
        if (delay <= 0) {
            if (waiter.alarm.getAndSet(Waiter.NO_ALARM) != Waiter.NO_ALARM) {
                Thread.startVirtualThread(() -> onAlarm.accept(waiter));
            }
        } else if (delay <= NEAR_MICROS) {
            Runnable unlessReset = () -> {
                if (waiter.alarm.get() == at) {
                    check(waiter);
                }
            };
            var _ = timer.schedule(unlessReset, delay, TimeUnit.MICROSECONDS);
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
