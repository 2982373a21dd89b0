package io.sluice.bench;

import io.sluice.testing.PostgresServer;
import io.sluice.testing.Programs;
import io.sluice.testing.Scratch;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;

/** A throwaway PostgreSQL, the same for Sluice and for its peers. Commits are synced, as by default. */
final class Postgres {
    private final int port = Scratch.freePort();

    Postgres(Site site) {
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

    String url() {
        return "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=bench";
    }

    String version() {
        return "PostgreSQL " + value("SELECT split_part(current_setting('server_version'), ' ', 1)");
    }

    void execute(String sql) {
        PostgresServer.execute(url(), sql);
    }

    String value(String query) {
        return Unchecked.get(() -> {
            try (Connection connection = DriverManager.getConnection(url());
                    Statement statement = connection.createStatement();
                    ResultSet row = statement.executeQuery(query)) {
                row.next();
                return row.getString(1);
            }
        });
    }
}
