package io.sluice.faults;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.concurrent.Callable;

public final class Timing {
    @SuppressWarnings("TimeInStaticInitializer") // It is paired with the reading of the other clock below.
    private static final LocalTime START = LocalTime.now(ZoneId.systemDefault());

    private static final long START_NANOS = System.nanoTime();
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("HH:mm:ss.SSS");

    private Timing() {}

    public static void pause(Duration time) {
        try {
            Thread.sleep(time);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    /** Waits, with patience enough for a busy machine, and returns how long it took. */
    public static Duration until(String what, Callable<Boolean> condition) {
        long began = System.nanoTime();
        await(what)
                .atMost(Duration.ofMinutes(2))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .ignoreExceptions()
                .until(condition);
        return since(began);
    }

    /** A {@link System#nanoTime()} as the time of day, as the servers' logs give it. */
    public static String onTheClock(long nanos) {
        return TIME.format(START.plusNanos(nanos - START_NANOS));
    }

    public static Duration since(long nanos) {
        return Duration.ofNanos(System.nanoTime() - nanos);
    }
}
