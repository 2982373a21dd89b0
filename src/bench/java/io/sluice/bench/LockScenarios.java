package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/** How promptly locks change hands, and whether that depends on how many wait or are held. */
final class LockScenarios {
    static final String SLOWDOWN = "slowdown";

    private static final int KEYS_PER_LEASE = 64;

    private LockScenarios() {}

    /** Each client waits for a key that it took itself and never releases. The store's clock is this machine's. */
    static void expiry(Trial trial) {
        Headline.warmWaiting(trial);
        Recorder delays = new Recorder(3);
        try (Load load = Load.start(8, number -> outwaiter(trial.sluice().wire(number), number, delays))) {
            load.window(trial.duration().dividedBy(4));
            delays.reset();
            load.window(trial.duration());
            Headline.recordLatency(trial, delays.getIntervalHistogram());
        }
    }

    private static Client outwaiter(Wire wire, int number, Recorder delays) {
        int ttl = 50 + number;
        String request = "{\"ttl\":\"" + ttl + "ms\",\"wait\":\"1m\"}";
        AtomicReference<Instant> lastExpiry = new AtomicReference<>();
        return () -> SluiceServers.acquire(wire, "/locks/expiry/" + number, request)
                .thenAccept(grant -> {
                    Instant now = Instant.now();
                    Instant expiry = Instant.parse(grant.field("expiresAt"));
                    Instant due = lastExpiry.getAndSet(expiry);
                    if (due != null) {
                        assertThat(due)
                                .as("the expiry before a grant")
                                .isBeforeOrEqualTo(expiry.minusMillis(ttl))
                                .isBefore(now);
                        delays.recordValue(Duration.between(due, now).toNanos());
                    }
                });
    }

    /** From sending a release to one replica until the waiter on another has its grant. */
    static void acrossReplicas(Trial trial) {
        Headline.warmWaiting(trial);
        String path = "/locks/across";
        List<Wire> wires = List.of(trial.sluice().wire(0), trial.sluice().wire(1));
        Histogram delays = new Histogram(3);
        Message grant = Unchecked.join(SluiceServers.acquire(wires.getFirst(), path, ""));
        int handOffs = 2 * trial.options().scaled(100);
        for (int i = 0; i < handOffs; i++) {
            CompletableFuture<Message> next = SluiceServers.acquire(wires.get(1 - i % 2), path, SluiceServers.WAIT);
            await().pollInterval(Duration.ofMillis(10)).until(() -> waiting(trial, path) == 1);
            long start = System.nanoTime();
            CompletableFuture<Long> granted = next.thenApply(_ -> System.nanoTime());
            Unchecked.join(SluiceServers.release(wires.get(i % 2), path, grant));
            delays.recordValue(Unchecked.join(granted) - start);
            grant = next.join();
        }
        Unchecked.join(SluiceServers.release(wires.getFirst(), path, grant));
        Headline.recordLatency(trial, delays);
    }

    private static long waiting(Trial trial, String path) {
        return trial.sluice().api().get(path).json().path("waiting").asLong(0);
    }

    static void longLine(Trial trial) {
        Headline.warmWaiting(trial);
        double shortLine = handOffMillis(trial, 8);
        trial.record(SLOWDOWN, handOffMillis(trial, trial.options().scaled(5_000)) / shortLine);
    }

    private static double handOffMillis(Trial trial, int waiters) {
        try (Load load = Load.start(waiters, number -> trial.sluice().waiter(number, "line"))) {
            await().atMost(Duration.ofMinutes(1)).until(() -> waiting(trial, "/locks/line") >= waiters * 3 / 4);
            load.window(trial.duration().dividedBy(2));
            double millis = 1_000 / load.window(trial.duration()).perSecond();
            trial.record("ms a hand-off, %,d waiters".formatted(waiters), millis);
            return millis;
        }
    }

    static void manyHeld(Trial trial) {
        Headline.warmLocks(trial);
        double withNone = cyclesPerSecond(trial, 0);
        Message[] grants = new Message[trial.options().scaled(1_000_000 / KEYS_PER_LEASE)];
        trial.sluice()
                .sendAll(
                        grants.length,
                        (wire, lease) -> SluiceServers.acquire(wire, "/locks", manyKeys(lease))
                                .thenAccept(grant -> grants[lease] = grant));
        trial.site().awaitQuiet();
        trial.record(SLOWDOWN, withNone / cyclesPerSecond(trial, grants.length * KEYS_PER_LEASE));
        trial.sluice().sendAll(grants.length, (wire, lease) -> SluiceServers.release(wire, "/locks", grants[lease]));
    }

    /** They sort among the keys that the clients take. */
    private static String manyKeys(int lease) {
        return IntStream.range(0, KEYS_PER_LEASE)
                .mapToObj(key -> "\"cycle/" + lease % Headline.CLIENTS + "-" + lease + "-" + key + '"')
                .collect(Collectors.joining(",", "{\"ttl\":\"1h\",\"keys\":[", "]}"));
    }

    private static double cyclesPerSecond(Trial trial, int held) {
        try (Load load = Load.start(Headline.CLIENTS, number -> Headline.taker(trial, number))) {
            load.window(trial.duration().dividedBy(4));
            double rate = load.window(trial.duration()).perSecond();
            trial.record("cycles a second, %,d held".formatted(held), rate);
            return rate;
        }
    }
}
