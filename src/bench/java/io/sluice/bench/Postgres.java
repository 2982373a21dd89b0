package io.sluice.bench;

import io.sluice.testing.PostgresServer;
import io.sluice.testing.Programs;
import io.sluice.testing.Scratch;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** A throwaway PostgreSQL, the same for Sluice and for its peers. Commits are synced, as by default. */
final class Postgres {
    private final int port = Scratch.freePort();
    private final DelayRelay relay;

    Postgres(Site site) {
        relay = site.setup().isDistant() ? site.own(new DelayRelay(port)) : null;
        String data = site.folder().resolve("data").toString();
        Programs.run(command("initdb", data, "-U bench -A trust -E UTF8 --no-locale"));
        String settings = "-h 127.0.0.1 -p " + port
                + " --unix_socket_directories= --max_connections=300 --shared_buffers=1GB --max_wal_size=4GB"
                + (site.setup() == Setup.COUNTED ? " --shared_preload_libraries=pg_stat_statements" : "");
        site.start(
                "postgres",
                command("postgres", data, settings),
                () -> !version().isEmpty());
    }

    private static List<String> command(String program, String data, String options) {
        return Programs.unprivileged(Stream.concat(
                        Stream.of(PostgresServer.binaries().resolve(program).toString(), "-D", data),
                        Stream.of(options.split(" ")))
                .toList());
    }

    /** The address for the system that is measured. */
    String url() {
        return relay == null ? directUrl() : urlAt(relay.port());
    }

    String directUrl() {
        return urlAt(port);
    }

    private static String urlAt(int port) {
        return "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=bench";
    }

    /** Sets the relay so that a query takes that long, and returns the milliseconds that one then really takes. */
    double moveAway(Duration roundTrip) {
        relay.delayBy(roundTrip);
        Duration overhead = timeQuery().minus(roundTrip);
        relay.delayBy(roundTrip.minus(overhead));
        return timeQuery().toNanos() / 1e6;
    }

    void moveBack() {
        relay.delayBy(Duration.ZERO);
    }

    /** The median time of {@code SELECT 1}. */
    private Duration timeQuery() {
        return Unchecked.get(() -> {
            try (Connection connection = DriverManager.getConnection(url());
                    PreparedStatement query = connection.prepareStatement("SELECT 1")) {
                Histogram nanos = new Histogram(3);
                for (int i = 0; i < 40; i++) {
                    long start = System.nanoTime();
                    query.execute();
                    nanos.recordValue(System.nanoTime() - start);
                }
                return Duration.ofNanos(nanos.getValueAtPercentile(50));
            }
        });
    }

    String version() {
        return "PostgreSQL " + value("SELECT split_part(current_setting('server_version'), ' ', 1)");
    }

    void execute(String sql) {
        PostgresServer.execute(directUrl(), sql);
    }

    String value(String query) {
        return Unchecked.get(() -> {
            try (Connection connection = DriverManager.getConnection(directUrl());
                    Statement statement = connection.createStatement();
                    ResultSet row = statement.executeQuery(query)) {
                row.next();
                return row.getString(1);
            }
        });
    }
}
