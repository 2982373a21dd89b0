package io.sluice.client.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.math.BigDecimal;
import java.util.concurrent.TimeUnit;

/**
 * A small process that kills the tree when this JVM cannot: at once if its pipe closes because the JVM was killed, and
 * at the last deadline that it was fed if the JVM is frozen.
 */
final class Watchdog implements AutoCloseable {
    private static final long SLOW_FEED_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private final ProcessTree tree;
    private Process process;

    Watchdog(ProcessTree tree) throws IOException {
        this.tree = tree;
        process = tree.startWatching();
    }

    void awaitReady() throws IOException {
        if (!becomesReady(process)) {
            throw new Failure(
                    Exit.FAULT,
                    "The command was not started, since nothing could stop it if the lock were lost."
                            + " sluice lock needs bash or BusyBox, awk, grep, and /proc or ps.");
        }
    }

    private static boolean becomesReady(Process watchdog) throws IOException {
        return watchdog.getInputStream().read() >= 0;
    }

    private Process replacement() throws IOException {
        Process watchdog = tree.startWatching();
        if (!becomesReady(watchdog)) {
            throw new IOException("The watchdog died, and so did the one that was to replace it.");
        }
        return watchdog;
    }

    boolean isAlive() {
        return process.isAlive();
    }

    /** Sets the time, by {@link System#nanoTime}, at which the tree is killed. Replaces a watchdog that has died. */
    void feed(long killAt) throws IOException, InterruptedException {
        if (!process.isAlive()) {
            process = Helpers.despiteSignals(this::replacement);
        }
        // The watchdog counts from when it reads, so a line that was held up on its way is corrected by another.
        long now;
        do {
            now = System.nanoTime();
            long millis = Math.max(1, TimeUnit.NANOSECONDS.toMillis(killAt - now));
            String line = BigDecimal.valueOf(millis, 3) + " " + tree.known() + "\n";
            process.getOutputStream().write(line.getBytes(US_ASCII));
            process.getOutputStream().flush();
        } while (System.nanoTime() - now > SLOW_FEED_NANOS);
    }

    /** Ends the watchdog and leaves the tree alone. */
    void dismiss() throws InterruptedException {
        process.destroyForcibly().waitFor();
    }

    /** Unless it was dismissed, has it kill the tree, and waits for that. */
    @Override
    public void close() throws IOException {
        process.getOutputStream().close();
        if (process.isAlive()) {
            process.onExit().join();
        }
    }
}
