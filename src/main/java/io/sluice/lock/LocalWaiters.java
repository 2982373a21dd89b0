package io.sluice.lock;

import io.sluice.store.Signals;
import io.sluice.store.Store;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** The requests that wait on this replica. Each has an alarm: when to try for its keys again. No method blocks. */
@Component
final class LocalWaiters {
    static final String TOPIC = "locks";
    private static final long TICK_MILLIS = 250;

    /** An alarm gets a timer only when it is this near. Most waits end before that, so no timer has to be cancelled. */
    private static final long NEAR_MICROS = 2 * TICK_MILLIS * 1_000;

    private final Store store;
    private final Signals signals;
    private final Semaphore capacity;
    private final Map<Long, Waiter> waiters = new ConcurrentHashMap<>();
    private volatile Consumer<Waiter> onAlarm = _ -> {};

    LocalWaiters(Store store, Signals signals, LockSettings settings) {
        this.store = store;
        this.signals = signals;
        capacity = new Semaphore(settings.maxWaiters());
    }

    /** Sets what is done when a waiter's alarm is due. It runs on a virtual thread of its own. */
    void onAlarm(Consumer<Waiter> action) {
        onAlarm = action;
    }

    /** Returns false if the waiter would exceed {@code sluice.max-waiters}. */
    boolean add(Waiter waiter) {
        boolean admitted = capacity.tryAcquire(waiter.asked.keys().size());
        if (admitted) {
            waiters.put(waiter.id, waiter);
        }
        return admitted;
    }

    /** Gives a waiter that is no longer in any line its result, and forgets it. */
    void settle(long waiterId, AcquireResult result) {
        Waiter waiter = waiters.remove(waiterId);
        if (waiter != null) {
            capacity.release(waiter.asked.keys().size());
            waiter.result.complete(result);
        }
    }

    Collection<Waiter> all() {
        return waiters.values();
    }

    @Nullable
    Acquisition acquisitionOf(long waiterId) {
        Waiter waiter = waiters.get(waiterId);
        return waiter != null && waiter.isWaiting() ? waiter.asked : null;
    }

    /** Sets the alarm if the waiter is on this replica, and otherwise signals the other replicas. */
    void setAlarm(HandOffs.Alarm alarm) {
        if (!setAlarmHere(alarm.waiterId(), alarm.at())) {
            signals.send(TOPIC, alarm.waiterId() + " " + alarm.at());
        }
    }

    void onSignal(String subject) {
        String[] idAndTime = subject.split(" ", 2);
        setAlarmHere(Long.parseLong(idAndTime[0]), Long.parseLong(idAndTime[1]));
    }

    /** Brings the waiter's alarm forward to that time. Returns false if the waiter is not on this replica. */
    boolean setAlarmHere(long waiterId, long at) {
        Waiter waiter = waiters.get(waiterId);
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
        if (at == Waiter.NO_ALARM || waiter.result.isDone()) {
            return;
        }
        long delay = at - store.now();
        if (delay <= 0) {
            if (waiter.alarm.getAndSet(Waiter.NO_ALARM) != Waiter.NO_ALARM) {
                Thread.startVirtualThread(() -> onAlarm.accept(waiter));
            }
        } else if (delay <= NEAR_MICROS) {
            Executor timer = CompletableFuture.delayedExecutor(delay, TimeUnit.MICROSECONDS, Runnable::run);
            timer.execute(() -> {
                if (waiter.alarm.get() == at) {
                    check(waiter);
                }
            });
        }
    }
}
