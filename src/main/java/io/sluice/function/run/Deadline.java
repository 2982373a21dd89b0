package io.sluice.function.run;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Interrupts the thread that set it when time is up. Ringing and ending exclude each other, so none comes late. */
final class Deadline {
    private static final ScheduledThreadPoolExecutor TIMER = new ScheduledThreadPoolExecutor(
            1, Thread.ofPlatform().name("sluice-deadlines").daemon().factory());

    static {
        TIMER.setRemoveOnCancelPolicy(true);
    }

    private final long began = System.nanoTime();
    private final long timeout;
    private Future<?> alarm;
    private @Nullable Thread thread = Thread.currentThread();
    private @Nullable Long pausedAt;
    private long paused;
    private boolean passed;

    Deadline(Duration timeout) {
        this.timeout = TimeUnit.NANOSECONDS.convert(timeout);
        synchronized (this) {
            alarm = TIMER.schedule(this::ring, this.timeout, TimeUnit.NANOSECONDS);
        }
    }

    private synchronized void ring() {
        if (thread == null) {
            return;
        }
        long left = timeout - ((pausedAt == null ? System.nanoTime() : pausedAt) - began - paused);
        if (left > 0) {
            alarm = TIMER.schedule(this::ring, Math.max(left, 10_000_000), TimeUnit.NANOSECONDS);
        } else {
            passed = true;
            thread.interrupt();
        }
    }

    /** Stops the clock until {@link #resume}. */
    synchronized void pause() {
        pausedAt = System.nanoTime();
    }

    synchronized void resume() {
        paused += pausedAt == null ? 0 : System.nanoTime() - pausedAt;
        pausedAt = null;
    }

    /** Clears the thread's interrupt, whoever sent it, and tells whether time had run out. */
    synchronized boolean end() {
        thread = null;
        alarm.cancel(false);
        Thread.interrupted();
        return passed;
    }
}
