package io.sluice.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.testing.Api;
import io.sluice.testing.Backend;
import io.sluice.testing.PostgresServer;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.postgresql.ds.PGSimpleDataSource;

/** This version plays the old one, and a migration that only the tests have plays the new. */
class RollingUpgradeTest {
    private final TestStore store = new TestStore(StoreKind.POSTGRES);
    private final PGSimpleDataSource database = new PGSimpleDataSource();
    private final Semaphore answers = new Semaphore(0);

    @Test
    void oldReplicasRecordTheirCallsAndAreThenShutOut() {
        try (Backend backend = heldBackend();
                Server old = new Server(store)) {
            Api api = old.api();
            String batch = submit(api, backend);
            List<Future<?>> upgrades = List.of(upgrade(), upgrade());
            eventually(() -> store.rowsIn("replicas") == 3 && store.rowsIn("items WHERE stage = 2") == 2);
            api.post("/locks/meanwhile").expect(201);
            assertThat(upgrades).noneMatch(Future::isDone);

            answers.release(100);

            assertThat(upgrades).allSatisfy(upgrade -> assertThat(upgrade).succeedsWithin(Duration.ofMinutes(1)));
            api.post("/locks/afterwards").expectProblem(503, "store-unavailable", "newer version");
            eventually(() -> api.get("/actuator/health/readiness").status() == 503);
            api.get("/actuator/health/liveness").expect(200);
            assertThat(api.get(batch).number("/counts/succeeded")).isEqualTo(2);
            assertThat(api.get(batch).number("/counts/queued")).isEqualTo(4);
            assertThat(backend.requests()).hasSize(2);
            assertThat(store.rowsIn("replicas")).isZero();
        }
    }

    @Test
    void oldReplicasTakeThePoolsBackIfTheNewOneDies() {
        try (Backend backend = heldBackend();
                Server old = new Server(store)) {
            String batch = submit(old.api(), backend);
            Future<?> upgrade = upgrade();
            eventually(() -> store.rowsIn("replicas") == 2);
            // So that it cannot connect again.
            database.setUser("dead");
            PostgresServer.execute(store.url(), """
                    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                    WHERE datname = current_database() AND application_name = 'upgrade'""");
            PostgresServer.execute(store.url(), "UPDATE replicas SET expires_at = 0 WHERE leaving");
            assertThat(upgrade).failsWithin(Duration.ofMinutes(1));

            answers.release(100);

            assertThat(old.api().get(batch + "?wait=1m").text("/state")).isEqualTo("succeeded");
            assertThat(backend.requests()).hasSize(6);
        }
    }

    private Backend heldBackend() {
        return new Backend(_ -> {
            answers.acquire();
            return Backend.Response.OK;
        });
    }

    private static String submit(Api api, Backend backend) {
        String id = api.post("/batches", """
                {"items": [1, 2, 3, 4, 5, 6], "concurrency": 2, "function": {"type": "http", "url": "%s"}}""".formatted(backend.url())).text("/id");
        eventually(() -> backend.open() == 2);
        return "/batches/" + id;
    }

    private Future<?> upgrade() {
        database.setUrl(store.url() + "&ApplicationName=upgrade");
        Migrations migrations =
                new Migrations(database, Postgres.SPELLINGS, Migrations.LOCATION, "classpath:later-migration");
        FutureTask<Boolean> upgrade = new FutureTask<>(() -> {
            new RollingUpgrade(database, migrations).run();
            return true;
        });
        Thread.startVirtualThread(upgrade);
        return upgrade;
    }

    private static void eventually(Callable<Boolean> condition) {
        await().atMost(Duration.ofMinutes(1)).until(condition);
    }
}
