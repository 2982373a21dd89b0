package io.sluice.function;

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

    private final Future<?> alarm;
    private @Nullable Thread thread = Thread.currentThread();
    private boolean passed;

    Deadline(Duration timeout) {
        alarm = TIMER.schedule(this::ring, TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
    }

    private synchronized void ring() {
        if (thread != null) {
            passed = true;
            thread.interrupt();
        }
    }

    /** Clears the thread's interrupt, whoever sent it, and tells whether time had run out. */
    synchronized boolean end() {
        thread = null;
        alarm.cancel(false);
        Thread.interrupted();
        return passed;
    }
}
