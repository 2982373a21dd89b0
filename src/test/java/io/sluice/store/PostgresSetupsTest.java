package io.sluice.store;

import static io.sluice.testing.PostgresServer.execute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.sluice.testing.Api;
import io.sluice.testing.PostgresServer;
import io.sluice.testing.Server;
import io.sluice.testing.TestStore;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Sluice as a plain user of a PostgreSQL that logs to its clients and publishes every table. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PostgresSetupsTest {
    private static final String READINESS = "/actuator/health/readiness";

    private final PostgresServer postgres = new PostgresServer();
    private final String admin = postgres.createDatabase();
    private final String plain = admin.replace("user=sluice", "user=plain");
    private final Server server;
    private final Api api;

    PostgresSetupsTest() {
        execute(admin, """
                CREATE ROLE plain LOGIN; GRANT ALL ON SCHEMA public TO plain; CREATE PUBLICATION p FOR ALL TABLES;
                ALTER ROLE plain SET client_min_messages = log; ALTER ROLE plain SET log_min_duration_statement = 0""");
        server = new Server(new TestStore(plain));
        api = server.api();
    }

    @AfterAll
    void stop() {
        server.close();
        postgres.close();
    }

    @Test
    void writesGoThroughAndEveryTableHasAPrimaryKey() {
        assertThat(api.post("/batches?wait=1m", """
                {"items": [1], "function": {"type": "sleep", "duration": "1ms"}}""").text("/state")).isEqualTo("succeeded");
        assertThat(server.store().rowsIn("""
                pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace
                AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = pg_class.oid AND indisprimary)""")).isZero();
    }

    @Test
    void backupToolsAndLogicalClientsAreNotStandbys() throws SQLException {
        try (Connection _ = replicate("true", "barman_receive_wal");
                Connection _ = replicate("true", "barman_streaming_backup");
                Connection _ = replicate("database", "debezium")) {
            new Postgres(plain, "", "", UnsafeStoreTest.DEFAULTS).close();
        }
    }

    @Test
    void aStandbyThatJoinsLaterIsNoticed() throws SQLException {
        try (Connection _ = replicate("true", "walreceiver")) {
            awaitUnready("has standbys but does not wait for one");
            api.post("/locks/standby").expectProblem(503, "store-unavailable", "has standbys");
        }
        awaitReady();
        api.post("/locks/standby").expect(201);
    }

    @Test
    void aFullDiskEndsReadinessUntilThereIsRoom() {
        execute(admin, """
                CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
                CREATE TRIGGER no_room BEFORE INSERT ON commits EXECUTE FUNCTION no_room()""");
        api.post("/locks/full").expectProblem(503, "store-unavailable", "disk is full");
        awaitUnready("disk is full");
        execute(admin, "DROP TRIGGER no_room ON commits");
        awaitReady();
    }

    @Test
    void aWriteThatIsGivenUpAtTheGateNeverRuns() throws SQLException {
        Store store = server.bean(Store.class);
        AtomicBoolean ran = new AtomicBoolean();
        try (Session holder = new Session(DriverManager.getConnection(admin), true)) {
            holder.execute("BEGIN; SELECT pg_advisory_xact_lock('gate'::regclass::oid::bigint)");
            var write = store.writeInBackground(_ -> ran.getAndSet(true));
            await().until(() -> server.store().rowsIn("pg_locks WHERE locktype = 'advisory' AND NOT granted") > 0);
            write.completeExceptionally(new StoreUnavailableException("The store did not answer in time."));
        }
        store.write(Tx::nextNumber);
        assertThat(ran).isFalse();
    }

    @Test
    void aSchemaWithOtherTablesIsRefused() {
        String url = postgres.createDatabase();
        execute(url, "CREATE TABLE customers (id INTEGER)");
        assertThatThrownBy(() -> new Server(new TestStore(url))).rootCause().hasMessageContaining("not Sluice's");
        new Server(new TestStore(url + "&currentSchema=own")).close();
    }

    private Connection replicate(String mode, String name) throws SQLException {
        return DriverManager.getConnection(admin + "&assumeMinServerVersion=15&preferQueryMode=simple&replication="
                + mode + "&ApplicationName=" + name);
    }

    private void awaitUnready(String cause) {
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(
                        () -> assertThat(api.get(READINESS).expect(503).body()).contains(cause));
    }

    private void awaitReady() {
        await().atMost(Duration.ofSeconds(30)).until(() -> api.get(READINESS).status() == 200);
    }
}
