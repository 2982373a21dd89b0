package io.sluice.faults;

import io.sluice.testing.Api;
import io.sluice.testing.JarServer;
import io.sluice.testing.PostgresServer;
import io.sluice.testing.Programs;
import io.sluice.testing.Scratch;
import io.sluice.testing.TestStore;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Three Sluice processes and their database. */
@SuppressWarnings("InlineFormatString") // Configuration files read best apart from the code.
public final class Cluster implements AutoCloseable {
    static final List<Integer> ALL = List.of(0, 1, 2);
    private static final String PGBOUNCER = """
            [databases]
            postgres = host=127.0.0.1 port=%d user=sluice
            [pgbouncer]
            listen_addr = 127.0.0.1
            listen_port = %d
            unix_socket_dir =
            auth_type = any
            pool_mode = transaction
            default_pool_size = 10
            ignore_startup_parameters = extra_float_digits
            """;

    public enum Layout {
        DIRECT,
        /** Replica 0 has its clock 3 minutes ahead, in another zone. */
        SKEWED,
        POOLED,
        PATRONI
    }

    final Layout layout;
    public final List<JarServer> replicas = new ArrayList<>();

    /** Under Patroni there are no links and no single server; otherwise there is no Patroni. */
    public final List<Link> links = new ArrayList<>();

    public PostgresServer postgres;
    Patroni patroni;

    private final List<AutoCloseable> parts = new ArrayList<>();
    private final List<String> settings;
    private final String url;

    /** Every replica gets the settings. */
    public Cluster(Layout layout, String... settings) {
        this.layout = layout;
        this.settings = List.of(settings);
        if (layout == Layout.PATRONI) {
            patroni = own(new Patroni());
            url = patroni.url();
            ALL.forEach(replica -> launch(replica, url));
        } else {
            postgres = own(new PostgresServer());
            url = postgres.url("postgres");
            // What Sluice does not sync then stays in memory, for a crash to lose.
            PostgresServer.execute(url, "ALTER SYSTEM SET wal_writer_delay = '10s'");
            PostgresServer.execute(url, "SELECT pg_reload_conf()");
            int port = layout == Layout.POOLED ? startPgBouncer() : postgres.port();
            for (int replica : ALL) {
                links.add(own(new Link(port)));
                launch(
                        replica,
                        url.replace(":" + postgres.port(), ":" + links.getLast().port()));
            }
        }
    }

    private int startPgBouncer() {
        int port = Scratch.freePort();
        own(new Daemon().start(PGBOUNCER.formatted(postgres.port(), port), "pgbouncer"));
        return port;
    }

    private void launch(int replica, String databaseUrl) {
        List<String> wrapper = new ArrayList<>();
        if (layout == Layout.SKEWED && replica == 0) {
            // The faketime program would stand between the test and the process, so only its library is used.
            String faketime = Programs.require("faketime").toString();
            String library = Programs.run(List.of(faketime, "-m", "-f", "+0", "printenv", "LD_PRELOAD"));
            wrapper.addAll(List.of("env", "LD_PRELOAD=" + library.strip(), "FAKETIME=+3m", "TZ=Asia/Kathmandu"));
            wrapper.addAll(List.of("FAKETIME_DONT_FAKE_MONOTONIC=1", "FAKETIME_FORCE_MONOTONIC_FIX=0"));
        }
        List<String> arguments = new ArrayList<>(settings);
        arguments.add("--sluice.secrets.replica=" + replica);
        replicas.add(own(JarServer.under(wrapper, new TestStore(databaseUrl), arguments.toArray(String[]::new))
                .launch()));
    }

    /** Starts again the replicas that have ended, and waits for all. */
    public void awaitWhole() {
        replicas.stream().filter(replica -> !replica.process().isAlive()).forEach(JarServer::launch);
        replicas.forEach(JarServer::awaitReady);
    }

    List<Api> apis() {
        return replicas.stream().map(JarServer::api).toList();
    }

    void signal(int replica, String signal) {
        Programs.signal(signal, replicas.get(replica).process().pid());
    }

    long newestReplica() {
        return query("SELECT max(id) FROM replicas");
    }

    long query(String sql) {
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            result.next();
            return result.getLong(1);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private <T extends AutoCloseable> T own(T part) {
        parts.addFirst(part);
        return part;
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable part : parts) {
            part.close();
        }
    }
}
