package io.sluice.bench;

import java.time.Duration;

/** What Sluice costs before it is warm, and when it has nothing to do. */
final class Footprint {
    private Footprint() {}

    static void startUp(Trial trial) {
        SluiceServers.Replica replica = trial.sluice().replica(0);
        trial.record("ready after, s", replica.startUp().toMillis() / 1e3);
        trial.record("idle memory (RSS), MiB", Machine.residentMebibytes(replica.process()));
        try (Load load = Load.start(Headline.CLIENTS, number -> Headline.taker(trial, number))) {
            trial.record(
                    "lock cycles a second, first 10 s",
                    load.window(Duration.ofSeconds(10)).perSecond());
        }
    }

    static void idleQueries(Trial trial) {
        trial.site().postgres().execute("CREATE EXTENSION pg_stat_statements");
        countQueries(trial, "statements a second");
        int pools = trial.options().scaled(1_000);
        GoWide.createPools(trial, pools);
        GoWide.useEachPool(trial, pools);
        countQueries(trial, "statements a second, %,d pools".formatted(pools));
    }

    private static void countQueries(Trial trial, String measure) {
        Postgres postgres = trial.site().postgres();
        Unchecked.sleep(trial.options().duration());
        postgres.execute("SELECT pg_stat_statements_reset()");
        double seconds = Trial.seconds(() -> Unchecked.sleep(trial.options().duration()));
        String statements = postgres.value(
                "SELECT coalesce(sum(calls), 0) FROM pg_stat_statements WHERE query NOT LIKE '%pg_stat_statements%'");
        trial.record(measure, Long.parseLong(statements) / seconds);
    }
}
