package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Api;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Each kind of hold, with many held at once. Requests go 64 at a time. */
final class WideLocks {
    private static final String FOR_LONG = "{\"ttl\":\"10m\"}";
    private static final String SHARED = "{\"ttl\":\"10m\",\"mode\":\"shared\",\"wait\":\"5m\"}";

    private WideLocks() {}

    static void manyKeys(Trial trial) {
        Headline.warmLocks(trial);
        Api api = trial.sluice().api();
        Growth.compare(trial, 1_000, growth -> {
            List<String> paths = Stream.generate(() -> "/locks/orders/" + UUID.randomUUID())
                    .limit(growth.size())
                    .toList();
            timeHolds(trial, growth, "", paths::get, _ -> FOR_LONG, () -> {
                growth.time(
                        "list",
                        () -> assertThat(GoWide.walk(api, "/locks?prefix=orders/&limit=1000", "locks")
                                        .entries())
                                .isEqualTo(growth.size()));
                growth.time("look at each", () -> sendAll(trial, growth, "GET ", paths::get, 200));
                growth.time("refuse each", () -> sendAll(trial, growth, "POST ", paths::get, 409));
            });
            acquireAll(trial, growth, paths::get, _ -> FOR_LONG);
            growth.time("force each", () -> sendAll(trial, growth, "DELETE ", i -> paths.get(i) + "?force=true", 204));
            timeHolds(trial, growth, "8 keys a lease: ", _ -> "/locks", _ -> eightKeys(), () -> {});
        });
    }

    private static String eightKeys() {
        return Stream.generate(() -> "\"orders/" + UUID.randomUUID() + '"')
                .limit(8)
                .collect(Collectors.joining(",", "{\"ttl\":\"10m\",\"keys\":[", "]}"));
    }

    static void sharedKey(Trial trial) {
        Headline.warmLocks(trial);
        Growth.compare(trial, 100, growth -> timeHolds(trial, growth, "", _ -> "/locks/shared", _ -> SHARED, () -> {}));
    }

    static void permits(Trial trial) {
        Headline.warmLocks(trial);
        Growth.compare(trial, 500, growth -> {
            try (SluicePool pool = new SluicePool(trial.sluice(), "{\"limit\":10000,\"maxPermits\":10000}")) {
                String path = "/pools/" + pool.name() + "/permits";
                timeHolds(trial, growth, "", _ -> path, _ -> "{\"ttl\":\"10m\",\"wait\":\"1m\"}", () -> {});
            }
        });
    }

    /** Each step runs from the first release until the last watcher has its answer. */
    static void watchers(Trial trial) {
        Headline.warmLocks(trial);
        Growth.compare(trial, 300, growth -> {
            timeWatchers(trial, growth, "on one key", 1);
            timeWatchers(trial, growth, "on a key each", growth.size());
        });
    }

    private static void timeWatchers(Trial trial, Growth growth, String step, int keys) {
        IntFunction<String> path = i -> "/locks/watched/" + i % keys;
        Message[] grants = new Message[keys];
        trial.sluice()
                .sendAll(
                        keys,
                        (wire, i) -> SluiceServers.acquire(wire, path.apply(i), FOR_LONG)
                                .thenAccept(grant -> grants[i] = grant));
        CompletableFuture<?>[] answers = IntStream.range(0, growth.size())
                .mapToObj(i -> trial.sluice()
                        .wire(i)
                        .send("GET " + path.apply(i) + "?wait=5m&fence=" + grants[i % keys].number("fence"), "")
                        .thenApply(answer -> answer.expect(404)))
                .toArray(CompletableFuture<?>[]::new);
        trial.site().awaitQuiet();
        growth.time(step, () -> {
            trial.sluice().sendAll(keys, (wire, i) -> SluiceServers.release(wire, path.apply(i), grants[i]));
            Unchecked.join(CompletableFuture.allOf(answers));
        });
        trial.site().hangUp();
    }

    private static void timeHolds(
            Trial trial,
            Growth growth,
            String kind,
            IntFunction<String> path,
            IntFunction<String> body,
            Runnable whileHeld) {
        Message[] grants = growth.timed(kind + "take", () -> acquireAll(trial, growth, path, body));
        whileHeld.run();
        growth.time(
                kind + "renew",
                () -> trial.sluice()
                        .sendAll(grants.length, (wire, i) -> SluiceServers.renew(wire, path.apply(i), grants[i])));
        growth.time(
                kind + "release",
                () -> trial.sluice()
                        .sendAll(grants.length, (wire, i) -> SluiceServers.release(wire, path.apply(i), grants[i])));
    }

    private static Message[] acquireAll(
            Trial trial, Growth growth, IntFunction<String> path, IntFunction<String> body) {
        Message[] grants = new Message[growth.size()];
        trial.sluice()
                .sendAll(
                        grants.length,
                        (wire, i) -> SluiceServers.acquire(wire, path.apply(i), body.apply(i))
                                .thenAccept(grant -> grants[i] = grant));
        return grants;
    }

    private static void sendAll(Trial trial, Growth growth, String method, IntFunction<String> path, int status) {
        trial.sluice()
                .sendAll(
                        growth.size(),
                        (wire, i) -> wire.send(method + path.apply(i), "").thenApply(answer -> answer.expect(status)));
    }
}
