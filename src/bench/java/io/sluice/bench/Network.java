package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ObjDoubleConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;

/** Sluice with PostgreSQL some milliseconds away. It warms up with no delay, which gets its code compiled sooner. */
final class Network {
    static final String ACQUIRE = "acquire, round trips";

    private static final int POOLS = 3;
    private static final int BATCH = 10_000;
    private static final int CALL_MILLIS = 100;

    private Network() {}

    static String heading(int roundTripMillis) {
        return roundTripMillis + " ms: ";
    }

    /** Gives the work the milliseconds that a round trip really takes. */
    static void atEachDistance(Trial trial, ObjDoubleConsumer<Trial> work) {
        Postgres postgres = trial.site().postgres();
        for (int millis : trial.options().roundTripMillis()) {
            trial.site().awaitQuiet();
            Trial distant = trial.under(heading(millis));
            double roundTrip = postgres.moveAway(Duration.ofMillis(millis));
            distant.record("SELECT 1, ms", roundTrip);
            work.accept(distant, roundTrip);
        }
        postgres.moveBack();
    }

    static void loneRequests(Trial trial) {
        Headline.warmLocks(trial);
        List<Wire> wires = IntStream.range(0, trial.site().setup().replicas())
                .mapToObj(trial.sluice()::wire)
                .toList();
        // The warm-up so far has made no renewal.
        timeLoneRequests(wires, trial.options().warmUp().dividedBy(4), Duration.ZERO);
        atEachDistance(
                trial,
                (distant, roundTrip) -> distant.repeat(() -> {
                    Duration pause = Duration.ofNanos((long) (roundTrip * 1e6));
                    LoneTimes nanos = timeLoneRequests(wires, trial.duration(), pause);
                    distant.record(ACQUIRE, Load.millisAt(nanos.acquire, 50) / roundTrip);
                    distant.record("renew, round trips", Load.millisAt(nanos.renew, 50) / roundTrip);
                    distant.record("release, round trips", Load.millisAt(nanos.release, 50) / roundTrip);
                }));
    }

    private record LoneTimes(Histogram acquire, Histogram renew, Histogram release) {}

    /** Each key is new, and goes to the next replica. The pause lets each request find the store idle. */
    private static LoneTimes timeLoneRequests(List<Wire> wires, Duration time, Duration pause) {
        LoneTimes nanos = new LoneTimes(new Histogram(3), new Histogram(3), new Histogram(3));
        long end = System.nanoTime() + time.toNanos();
        for (int turn = 0; System.nanoTime() - end < 0; turn++) {
            Wire wire = wires.get(turn % wires.size());
            String path = "/locks/lone/" + UUID.randomUUID();
            Message grant = timed(nanos.acquire, pause, () -> SluiceServers.acquire(wire, path, ""));
            timed(nanos.renew, pause, () -> SluiceServers.renew(wire, path, grant));
            timed(nanos.release, pause, () -> SluiceServers.release(wire, path, grant));
        }
        return nanos;
    }

    private static Message timed(Histogram nanos, Duration pause, Supplier<CompletableFuture<Message>> request) {
        Unchecked.sleep(pause);
        long start = System.nanoTime();
        return Unchecked.join(request.get().whenComplete((_, _) -> nanos.recordValue(System.nanoTime() - start)));
    }

    static void locks(Trial trial) {
        Headline.warmLocks(trial);
        atEachDistance(trial, (distant, _) -> Headline.locks(distant));
    }

    /** Pools are dealt out among the replicas in the order of their creation, so three replicas run one each. */
    static void threePools(Trial trial) {
        String url = trial.site().nginx().url();
        List<SluicePool> pools = IntStream.range(0, POOLS)
                .mapToObj(replica ->
                        new SluicePool(trial.sluice(), replica, SluicePool.settings(Headline.CLIENTS, url, "")))
                .toList();
        if (trial.site().needsWarming("three pools")) {
            itemsASecond(trial, pools, trial.options().warmUp());
        }
        assertThat(trial.site().postgres().value("SELECT count(DISTINCT runner) FROM pools"))
                .as("replicas that run a pool")
                .isEqualTo(String.valueOf(trial.site().setup().replicas()));
        atEachDistance(
                trial,
                (distant, _) -> distant.repeat(
                        () -> distant.record(Headline.RATE, itemsASecond(trial, pools, trial.duration()))));
        pools.forEach(SluicePool::close);
    }

    /** Each pool runs one batch after another until the time is up. */
    private static double itemsASecond(Trial trial, List<SluicePool> pools, Duration time) {
        int batch = trial.options().scaled(BATCH);
        long callsBefore = trial.site().nginx().calls();
        AtomicLong items = new AtomicLong();
        long end = System.nanoTime() + time.toNanos();
        double seconds = Trial.seconds(() -> Unchecked.inParallel(pools.size(), pool -> {
            do {
                pools.get(pool).runBatch(batch);
                items.addAndGet(batch);
            } while (System.nanoTime() - end < 0);
        }));
        assertThat(trial.site().nginx().calls() - callsBefore).as("calls").isEqualTo(items.get());
        return items.get() / seconds;
    }

    static void slots(Trial trial) {
        Headline.warmItems(trial);
        atEachDistance(
                trial,
                (distant, _) -> Headline.slotsBusy(distant, Headline.CLIENTS, CALL_MILLIS, Deployment.Lane::runBatch));
    }

    static void keyedSlots(Trial trial) {
        Headline.warmKeyedItems(trial);
        atEachDistance(
                trial,
                (distant, _) -> Headline.slotsBusy(
                        distant,
                        Headline.CLIENTS,
                        CALL_MILLIS,
                        (pool, items) -> ((SluicePool) pool).runKeyedBatch(items)));
    }
}
