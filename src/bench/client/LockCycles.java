import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/**
 * Threads that share one client library, and take and release locks as fast as it lets them. The arguments are the URL,
 * "cycles" or "hand-offs", the number of threads, the milliseconds of the warm-up and of a measurement, and the number of
 * measurements. It prints a figure on each line.
 */
final class LockCycles {
    private static final int KEYS_PER_THREAD = 100;

    private final Recorder latencies = new Recorder(3);
    private final AtomicBoolean contendedKeyHeld = new AtomicBoolean();
    private volatile boolean stopped;

    interface Library {
        /** Takes a free key, with a fence, and releases it. */
        void cycle(String key);

        /** Waits in the key's line, runs the work and releases the key. */
        void inTurn(String key, Runnable work);
    }

    void measure(Library library, String[] arguments) throws InterruptedException {
        Thread.setDefaultUncaughtExceptionHandler((_, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        boolean handOffs = arguments[1].equals("hand-offs");
        Thread[] threads = new Thread[Integer.parseInt(arguments[2])];
        for (int i = 0; i < threads.length; i++) {
            String prefix = "cycle/" + i + "-";
            threads[i] = Thread.ofPlatform().start(() -> cycleUntilStopped(library, handOffs, prefix));
        }
        Thread.sleep(Long.parseLong(arguments[3]));
        for (int left = Integer.parseInt(arguments[5]); left > 0; left--) {
            printWindow(Duration.ofMillis(Long.parseLong(arguments[4])));
        }
        stopped = true;
        for (Thread thread : threads) {
            thread.join();
        }
    }

    private void cycleUntilStopped(Library library, boolean handOffs, String prefix) {
        for (int turn = 0; !stopped; turn++) {
            long start = System.nanoTime();
            if (handOffs) {
                library.inTurn("cycle/contended", this::requireSoleHolder);
            } else {
                library.cycle(prefix + turn % KEYS_PER_THREAD);
            }
            latencies.recordValue(System.nanoTime() - start);
        }
    }

    private void requireSoleHolder() {
        if (contendedKeyHeld.getAndSet(true)) {
            throw new AssertionError("Two threads hold the lock.");
        }
        contendedKeyHeld.set(false);
    }

    private void printWindow(Duration time) throws InterruptedException {
        latencies.reset();
        long start = System.nanoTime();
        Thread.sleep(time);
        Histogram nanos = latencies.getIntervalHistogram();
        System.out.println("a second=" + nanos.getTotalCount() * 1e9 / (System.nanoTime() - start));
        System.out.println("p50, ms=" + nanos.getValueAtPercentile(50) / 1e6);
        System.out.println("p99, ms=" + nanos.getValueAtPercentile(99) / 1e6);
    }
}
