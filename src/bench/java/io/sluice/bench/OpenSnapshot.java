package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** What a long transaction, such as a backup's, does to locks. PostgreSQL cannot clear old rows away while it is open. */
final class OpenSnapshot {
    private OpenSnapshot() {}

    enum Use {
        LONE_ON_REUSED_KEYS("reused keys, 1 client", 1, false),
        MANY_ON_REUSED_KEYS("reused keys, 64 clients", Headline.CLIENTS, false),
        LONE_ON_A_HOT_KEY("a hot key, 1 client", 1, true),
        LINE_FOR_A_HOT_KEY("a hot key, 8 waiters", 8, true);

        private final String title;
        private final int clients;
        private final boolean hot;

        Use(String title, int clients, boolean hot) {
            this.title = title;
            this.clients = clients;
            this.hot = hot;
        }

        String slowdown() {
            return title + ", slowdown";
        }

        private Load start(Trial trial) {
            return Load.start(
                    clients, number -> hot ? trial.locks().waiter(number, "hot") : Headline.taker(trial, number));
        }
    }

    /** The load runs at the shortest distance, where it leaves the most old rows. */
    static void beforeAndAfter(Trial trial) {
        Headline.warmWaiting(trial);
        Map<String, Double> before = new HashMap<>();
        Network.atEachDistance(trial, (distant, _) -> {
            for (Use use : Use.values()) {
                before.put(distant.prefix() + use, cycleMillis(distant, use, "before"));
            }
        });
        Postgres postgres = trial.site().postgres();
        Unchecked.run(() -> {
            try (Connection backup = DriverManager.getConnection(postgres.directUrl())) {
                backup.setAutoCommit(false);
                backup.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
                query(backup);
                loadLocks(trial);
                Network.atEachDistance(trial, (distant, _) -> {
                    for (Use use : Use.values()) {
                        double slowdown = cycleMillis(distant, use, "after") / before.get(distant.prefix() + use);
                        distant.record(use.slowdown(), slowdown);
                    }
                });
                // This fails if the transaction has been ended meanwhile.
                query(backup);
            }
        });
    }

    private static void query(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute("SELECT count(*) FROM pg_class");
        }
    }

    private static void loadLocks(Trial trial) {
        Duration time = trial.options().snapshot();
        trial.site()
                .postgres()
                .moveAway(Duration.ofMillis(trial.options().roundTripMillis().getFirst()));
        try (Load reused = Use.MANY_ON_REUSED_KEYS.start(trial);
                Load hot = Use.LINE_FOR_A_HOT_KEY.start(trial)) {
            trial.record("load under the snapshot, s", time.toMillis() / 1e3);
            trial.record("its cycles on reused keys", (double)
                    reused.window(time).nanos().getTotalCount());
            trial.record("its cycles on the hot key", (double)
                    hot.window(Duration.ZERO).nanos().getTotalCount());
        }
    }

    /** The mean, since a slowdown of only some cycles must count too. */
    private static double cycleMillis(Trial trial, Use use, String when) {
        try (Load load = use.start(trial)) {
            load.window(trial.duration().dividedBy(4));
            Load.Window window = load.window(trial.duration());
            assertThat(window.perSecond()).as("cycles a second").isPositive();
            double millis = window.nanos().getMean() / 1e6;
            trial.record("%s, %s, %s".formatted(use.title, when, Headline.RATE), window.perSecond());
            trial.record("%s, %s, ms a cycle".formatted(use.title, when), millis);
            return millis;
        }
    }
}
