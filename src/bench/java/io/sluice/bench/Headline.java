package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import org.HdrHistogram.Histogram;

/** The work on which Sluice is compared with its peers. */
final class Headline {
    static final int CLIENTS = 64;
    static final String RATE = "a second";
    static final String P50 = "p50, ms";
    static final String P99 = "p99, ms";
    static final String BUSY = "slots busy, %";

    static final int KEYS_PER_CLIENT = 100;
    private static final int BATCH = 20_000;
    private static final int SLOTS = 16;

    private Headline() {}

    static void locks(Trial trial) {
        lockCycles(trial, CLIENTS, number -> taker(trial, number));
    }

    static void oneClient(Trial trial) {
        lockCycles(trial, 1, number -> taker(trial, number));
    }

    static void handOffs(Trial trial) {
        warmWaiting(trial);
        lockCycles(trial, CLIENTS, number -> waiter(trial, number));
    }

    private static Client waiter(Trial trial, int number) {
        return trial.locks().waiter(number, "cycle/contended");
    }

    private static void lockCycles(Trial trial, int clients, IntFunction<Client> client) {
        warmLocks(trial);
        record(trial, trial.windows(clients, client, trial.duration().dividedBy(2)));
        assertThat(trial.locks().holdsAny("cycle/")).as("locks left held").isFalse();
    }

    static Client taker(Trial trial, int number) {
        AtomicInteger turn = new AtomicInteger();
        return trial.locks().taker(number, () -> "cycle/" + number + "-" + turn.getAndIncrement() % KEYS_PER_CLIENT);
    }

    static void items(Trial trial) {
        warmItems(trial);
        Nginx nginx = trial.site().nginx();
        try (Deployment.Lane lane = trial.queues().open(CLIENTS, nginx.url())) {
            trial.repeat(() -> trial.record(RATE, runBatches(trial, lane::runBatch, BATCH, trial.duration())));
        }
    }

    static void keyedItems(Trial trial) {
        warmKeyedItems(trial);
        try (SluicePool pool = trial.sluice().open(CLIENTS, trial.site().nginx().url())) {
            trial.repeat(() -> trial.record(RATE, runBatches(trial, pool::runKeyedBatch, BATCH, trial.duration())));
        }
    }

    /** Runs one batch after another until the time is up, and returns the items a second. */
    private static double runBatches(Trial trial, IntConsumer runBatch, int size, Duration time) {
        int batch = trial.options().scaled(size);
        double seconds = 0;
        long items = 0;
        for (; seconds * 1_000 < time.toMillis(); items += batch) {
            seconds += Trial.seconds(() -> trial.site().nginx().expectCalls(batch, () -> runBatch.accept(batch)));
        }
        return items / seconds;
    }

    static void slots(Trial trial) {
        warmItems(trial);
        slotsBusy(trial, SLOTS, MeteredBackend.CALL_MILLIS, Deployment.Lane::runBatch);
    }

    /** {@code runBatch} is given a lane with that many slots, and a number of items. */
    static void slotsBusy(Trial trial, int slots, int callMillis, ObjIntConsumer<Deployment.Lane> runBatch) {
        int items = (int) (slots * Math.max(10, trial.duration().toMillis() / callMillis));
        MeteredBackend.Behaviour healthy = _ -> MeteredBackend.after(callMillis, 200);
        try (MeteredBackend backend = new MeteredBackend(healthy);
                Deployment.Lane lane = trial.queues().open(slots, backend.url())) {
            runBatch.accept(lane, items / 4);
            trial.repeat(() -> {
                backend.restart(healthy);
                runBatch.accept(lane, items);
                assertThat(backend.calls()).as("calls").isEqualTo(items);
                assertThat(backend.peak()).as("calls at once").isLessThanOrEqualTo(slots);
                trial.record(BUSY, backend.percentBusy(slots, items));
            });
        }
    }

    static void oneItemBatches(Trial trial) {
        warmItems(trial);
        Nginx nginx = trial.site().nginx();
        long callsBefore = nginx.calls();
        AtomicLong submitted = new AtomicLong();
        try (Deployment.Lane lane = trial.queues().open(CLIENTS, nginx.url())) {
            IntFunction<Client> counted = number -> {
                Client submitter = lane.submitter(number);
                return () -> submitter.cycle().thenRun(submitted::incrementAndGet);
            };
            record(
                    trial,
                    trial.windows(CLIENTS, counted, trial.options().warmUp().dividedBy(2)));
        }
        assertThat(nginx.calls() - callsBefore).as("calls").isEqualTo(submitted.get());
    }

    static void warmLocks(Trial trial) {
        warm(trial, "locks", number -> taker(trial, number), trial.options().warmUp());
    }

    static void warmWaiting(Trial trial) {
        warmLocks(trial);
        warm(
                trial,
                "waiting",
                number -> waiter(trial, number),
                trial.options().warmUp().dividedBy(4));
    }

    private static void warm(Trial trial, String work, IntFunction<Client> client, Duration time) {
        if (trial.site().needsWarming(work)) {
            boolean compiledAhead = trial.deployment() instanceof EtcdGateway || trial.deployment() instanceof Consul;
            try (Load load = Load.start(CLIENTS, client)) {
                load.window(time.dividedBy(compiledAhead ? 10 : 1));
            }
        }
    }

    static void warmItems(Trial trial) {
        if (trial.site().needsWarming("items")) {
            try (Deployment.Lane lane =
                    trial.queues().open(CLIENTS, trial.site().nginx().url())) {
                runBatches(
                        trial,
                        lane::runBatch,
                        BATCH / 4,
                        trial.options().warmUp().dividedBy(2));
            }
            trial.site().awaitQuiet();
        }
    }

    static void warmKeyedItems(Trial trial) {
        warmItems(trial);
        if (trial.site().needsWarming("keyed items")) {
            try (SluicePool pool =
                    trial.sluice().open(CLIENTS, trial.site().nginx().url())) {
                runBatches(
                        trial,
                        pool::runKeyedBatch,
                        BATCH / 4,
                        trial.options().warmUp().dividedBy(2));
            }
            trial.site().awaitQuiet();
        }
    }

    private static void record(Trial trial, List<Load.Window> windows) {
        for (Load.Window window : windows) {
            trial.record(RATE, window.perSecond());
            recordLatency(trial, window.nanos());
        }
    }

    static void recordLatency(Trial trial, Histogram nanos) {
        trial.record(P50, Load.millisAt(nanos, 50));
        trial.record(P99, Load.millisAt(nanos, 99));
    }
}
