package io.sluice.client;

import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** Sets the timers of new holds a moment late. Most holds of a busy client are released by then, and never need any. */
final class DelayedTimers {
    private static final long DELAY = Duration.ofMillis(50).toNanos();

    private final ScheduledExecutorService timer;
    private final Queue<Hold> unstarted = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean alarmIsSet = new AtomicBoolean();

    DelayedTimers(ScheduledExecutorService timer) {
        this.timer = timer;
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    void add(Hold hold) {
        if (hold.renewAt() - System.nanoTime() < 2 * DELAY) {
            hold.start();
            return;
        }
        unstarted.add(hold);
        if (!alarmIsSet.get() && alarmIsSet.compareAndSet(false, true)) {
            timer.schedule(this::startAll, DELAY, TimeUnit.NANOSECONDS);
        }
    }

    private void startAll() {
        alarmIsSet.set(false);
        for (Hold hold = unstarted.poll(); hold != null; hold = unstarted.poll()) {
            hold.start();
        }
    }
}
