package io.sluice.bench;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DSYNC;
import static java.nio.file.StandardOpenOption.WRITE;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** Times a lock cycle every 10 ms, and a readiness probe every 100 ms, while other work goes on. */
final class LockLatency {
    static final String P99 = "lock cycle p99 meanwhile, ms";
    static final String WORST = "slowest lock cycle meanwhile, ms";
    static final String WORST_PROBE = "slowest probe meanwhile, ms";

    private final Histogram cycleNanos = new Histogram(3);
    private final Histogram probeNanos = new Histogram(3);
    private final Histogram syncNanos = new Histogram(3);
    private final Trial trial;
    private final Path file;
    private final Client taker;
    private final Client prober;

    LockLatency(Trial trial) {
        this.trial = trial;
        file = trial.site().folder().resolve("synced");
        taker = Headline.taker(trial, 0);
        Wire wire = trial.sluice().wire(0);
        prober = () -> wire.send("GET /actuator/health/readiness", "").thenApply(answer -> answer.expect(200));
        if (trial.site().needsWarming("paced clients")) {
            Load.complete(List.of(taker), 2_000);
            Load.complete(List.of(prober), 100);
        }
    }

    /** Goes on until the servers have cleared up after the work. It forgets what it timed before. */
    void timeDuring(Runnable work) {
        cycleNanos.reset();
        probeNanos.reset();
        syncNanos.reset();
        try (Load _ = Load.start(1, _ -> paced(taker, 10, cycleNanos));
                Load _ = Load.start(1, _ -> paced(prober, 100, probeNanos));
                Load _ = Load.start(1, _ -> paced(this::syncAFile, 100, syncNanos))) {
            work.run();
            trial.site().awaitQuiet();
        }
    }

    /** Each figure's name begins with {@code prefix}. */
    void record(String prefix) {
        trial.record(prefix + P99, Load.millisAt(cycleNanos, 99));
        trial.record(prefix + WORST, Load.millisAt(cycleNanos, 100));
        trial.record(prefix + WORST_PROBE, Load.millisAt(probeNanos, 100));
        trial.record(prefix + "slowest sync of another file meanwhile, ms", Load.millisAt(syncNanos, 100));
    }

    /** Shows when it is the disk that stalls, which no program that syncs can get round. */
    private CompletableFuture<?> syncAFile() {

        return CompletableFuture.runAsync(
                () -> Unchecked.run(() -> Files.write(file, new byte[512], CREATE, WRITE, DSYNC)),
                task -> new Thread(task).start());
    }

    private static Client paced(Client client, int pauseMillis, Histogram nanos) {
        return () -> CompletableFuture.supplyAsync(
                        System::nanoTime, CompletableFuture.delayedExecutor(pauseMillis, TimeUnit.MILLISECONDS))
                .thenCompose(start -> client.cycle().thenRun(() -> nanos.recordValue(System.nanoTime() - start)));
    }
}
