package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/** Clients that each start a cycle as soon as their last has ended. Closing it throws if any cycle failed. */
final class Load implements AutoCloseable {
    private final Recorder latencies = new Recorder(3);
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final AtomicInteger running;
    private final AtomicLong cyclesLeft;
    private long windowStart = System.nanoTime();

    /** The cycles that ended within a stretch of time. */
    record Window(Histogram nanos, double seconds) {
        double perSecond() {
            return nanos.getTotalCount() / seconds;
        }
    }

    private Load(List<Client> clients, long cycles) {
        running = new AtomicInteger(clients.size());
        cyclesLeft = new AtomicLong(cycles);
        clients.forEach(this::drive);
    }

    static Load start(int clients, IntFunction<Client> client) {
        return new Load(IntStream.range(0, clients).mapToObj(client).toList(), Long.MAX_VALUE);
    }

    /** Shares that many cycles among the clients, and waits for them. */
    static void complete(List<Client> clients, int cycles) {
        Unchecked.join(new Load(clients, cycles).ended);
    }

    /** Waits that long, and returns what has ended since the last window. */
    Window window(Duration time) {
        Unchecked.sleep(time);
        if (ended.isCompletedExceptionally()) {
            ended.join();
        }
        long start = windowStart;
        windowStart = System.nanoTime();
        return new Window(latencies.getIntervalHistogram(), (windowStart - start) / 1e9);
    }

    static double millisAt(Histogram nanos, double percentile) {
        assertThat(nanos.getTotalCount()).as("samples").isPositive();
        return nanos.getValueAtPercentile(percentile) / 1e6;
    }

    private void drive(Client client) {
        if (cyclesLeft.getAndDecrement() <= 0) {
            if (running.decrementAndGet() == 0) {
                ended.complete(null);
            }
            return;
        }
        long start = System.nanoTime();
        var _ = client.cycle()
                .thenRun(() -> {
                    latencies.recordValue(System.nanoTime() - start);
                    drive(client);
                })
                .exceptionally(failure -> {
                    cyclesLeft.set(0);
                    ended.completeExceptionally(failure);
                    return null;
                });
    }

    @Override
    public void close() {
        cyclesLeft.set(0);
        Unchecked.join(ended);
    }
}
