package io.sluice.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.testing.PostgresServer;
import io.sluice.testing.Scratch;
import io.sluice.testing.Server;
import io.sluice.testing.TestStore;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.util.unit.DataSize;

/** The stores that Sluice will not start on. */
class UnsafeStoreTest {
    static final StoreSettings DEFAULTS = new StoreSettings("data", DataSize.ofMegabytes(128), false, false);
    private static final String FROM_THE_FUTURE = """
            INSERT INTO flyway_schema_history
                (installed_rank, version, description, type, script, checksum, installed_by, execution_time, success)
            VALUES (999, '999', 'later', 'SQL', 'V999__later.sql', 1, 'sluice', 1, TRUE)""";

    @Test
    void commitsThatAreNotSyncedAreRefused() {
        try (PostgresServer server = new PostgresServer()) {
            String url = server.createDatabase();
            assertRefused(() -> open(url + "&options=-c%20synchronous_commit=off"), "can lose commits in a crash");

            try (Server running = new Server(new TestStore(url))) {
                PostgresServer.execute(url, "ALTER SYSTEM SET fsync = off");
                server.crash();
                server.start();
                running.api().post("/locks/key").expectProblem(503, "store-unavailable");
            }
            assertThatThrownBy(() -> open(url))
                    .extracting("action")
                    .asString()
                    .contains("sluice.durable-without-fsync=true");
            assertRefused(() -> open(url), "can lose commits in a crash");
            try (Server allowed = new Server(new TestStore(url), "--sluice.durable-without-fsync=true")) {
                allowed.api().post("/locks/other").expect(201);
            }
        }
    }

    @Test
    void aStandbyMustBeSynchronousUnlessItIsNeverPromoted() throws SQLException {
        try (PostgresServer server = new PostgresServer()) {
            String url = server.createDatabase();
            try (Connection standby = DriverManager.getConnection(
                    url + "&replication=true&assumeMinServerVersion=15&preferQueryMode=simple")) {
                assertRefused(() -> open(url), "has standbys but does not wait for one");
                try (Server allowed = new Server(new TestStore(url), "--sluice.allow-async-replicas=true")) {
                    allowed.api().post("/locks/key").expect(201);
                }
            }
        }
    }

    @Test
    void namingAStandbyIsNotEnoughIfCommitsDoNotWaitForIt() {
        new Durability(150_000, "UTF8", true, "on", "*", 1).require(DEFAULTS);
        for (String level : List.of("local", "remote_write")) {
            assertThatThrownBy(() -> new Durability(150_000, "UTF8", true, level, "*", 1).require(DEFAULTS))
                    .hasMessageContaining("does not wait for one");
        }
    }

    @Test
    void aStoreMadeByANewerVersionIsRefused() throws IOException, SQLException {
        String url = PostgresServer.shared().createDatabase();
        open(url).close();
        PostgresServer.execute(url, FROM_THE_FUTURE);
        assertRefused(() -> open(url), "newer version of Sluice");

        Path folder = Scratch.folder();
        new Sqlite(folder, InstantSource.system()).close();
        PostgresServer.execute("jdbc:sqlite:" + folder.resolve("sluice.db"), FROM_THE_FUTURE);
        assertRefused(() -> new Sqlite(folder, InstantSource.system()), "newer version of Sluice");
    }

    @Test
    void aServerThatHangsUpIsNamedAsTheCause() throws IOException {
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Thread.startVirtualThread(() -> {
                try (Socket client = listener.accept()) {
                    client.shutdownOutput();
                    client.getInputStream().transferTo(OutputStream.nullOutputStream());
                } catch (IOException closed) {
                    // The test is over.
                }
            });
            TestStore store = new TestStore("jdbc:postgresql://127.0.0.1:%d/sluice".formatted(listener.getLocalPort()));

            assertThatThrownBy(() -> new Server(store))
                    .rootCause()
                    .hasMessageContaining("cannot use its database: The connection attempt failed.");
        }
    }

    @Test
    void replicasThatStartTogetherMigrateOnce() {
        TestStore store = new TestStore(PostgresServer.shared().createDatabase());
        List<CompletableFuture<Void>> starts = Stream.generate(() -> CompletableFuture.runAsync(
                        () -> {
                            try {
                                open(store.url()).close();
                            } catch (SQLException e) {
                                throw new AssertionError(e);
                            }
                        },
                        Thread::startVirtualThread))
                .limit(4)
                .toList();

        assertThat(starts).allSatisfy(start -> assertThat(start).succeedsWithin(Duration.ofMinutes(2)));
        assertThat(store.rowsIn("gate")).isOne();
        assertThat(store.rowsIn("pools")).isOne();
    }

    private static Postgres open(String url) throws SQLException {
        return new Postgres(url, "", "", DEFAULTS);
    }

    private static void assertRefused(Callable<Closeable> start, String reason) {
        assertThatThrownBy(() -> start.call().close()).hasMessageContaining(reason);
    }
}
