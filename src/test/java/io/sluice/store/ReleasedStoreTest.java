package io.sluice.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.sluice.testing.Api;
import io.sluice.testing.Backend;
import io.sluice.testing.PostgresServer;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/** Opens the stores that version 0.1.0 wrote. Their README says what is in them. */
class ReleasedStoreTest {
    private static final Path FIXTURES = Path.of("src/test/resources/released-0.1.0");
    private static final String OLD_BACKEND = "http://127.0.0.1:19099";

    private final Map<String, String> ids = new TreeMap<>();
    private Api api;

    @ParameterizedTest
    @EnumSource(StoreKind.class)
    void itIsWholeAndRunsToTheEnd(StoreKind kind) throws Exception {
        TestStore store = new TestStore(kind);
        try (Backend backend = new Backend(_ -> Backend.Response.json(200, "{\"status\": \"SETTLED\"}"))) {
            Duration ahead = load(store, kind, backend);
            try (Server server = new Server(store)) {
                api = server.api();
                api.get("/batches?limit=100")
                        .json()
                        .get("batches")
                        .forEach(batch -> ids.put(
                                batch.get("name").asString(), batch.get("id").asString()));
                assertWhole(backend);

                store.advanceClock(kind == StoreKind.POSTGRES ? ahead.plusHours(1) : Duration.ofHours(1));
                api.get("/pools")
                        .json()
                        .get("pools")
                        .forEach(pool -> api.post("/pools/" + pool.get("name").asString() + "/resume")
                                .expect(200));
                api.post(path("paused") + "/resume").expect(200);
                assertRunsOn(backend);
                assertOldKeysOutlastARetry(backend);
                assertSums();
                await().atMost(Duration.ofMinutes(1)).until(() -> store.rowsIn("callbacks") == 0);
                assertThat(backend.requests())
                        .anyMatch(request -> request.target().equals("/callback"));
            }
        }
        if (kind == StoreKind.POSTGRES) {
            // What 0.1.0 runs before every write. It answers 503 for this class of error.
            assertThatThrownBy(
                            () -> PostgresServer.execute(store.url(), "SELECT clock_micros(), last_number FROM gate"))
                    .cause()
                    .isInstanceOfSatisfying(
                            SQLException.class, e -> assertThat(e.getSQLState()).isEqualTo("55000"));
        }
    }

    private void assertWhole(Backend backend) {
        awaitBatch("running", "failed: unknown");
        assertThat(ids).hasSize(17);
        assertThat(show("ended"))
                .isEqualTo("failed: succeeded failed unknown unknown unknown succeeded failed unknown unknown");
        assertThat(show("only-408")).isEqualTo("failed: succeeded unknown");
        assertThat(show("paused")).isEqualTo("paused: queued queued");
        assertThat(show("scheduled")).isEqualTo("queued: queued");
        assertThat(show("cancelled")).isEqualTo("cancelled: cancelled cancelled");
        assertThat(show("cancelled-408")).isEqualTo("cancelled: unknown cancelled");
        assertThat(show("resting")).isEqualTo("running: unknown queued");
        assertThat(show("busy")).isEqualTo("running: queued");
        assertThat(show("locked-out")).isEqualTo("queued: queued");
        assertThat(api.get(path("ended") + "/items").text("/items/5/note")).isEqualTo("On the statement");
        assertSums();

        api.with("Idempotency-Key", "payroll-1")
                .post("/batches", "{\"pool\": \"bank\", \"items\": [1]}")
                .expectProblem(422, "idempotency-key-reused");
        api.with("Idempotency-Key", "retry-1")
                .post(path("cancelled-retried") + "/retry", "{\"states\": [\"cancelled\"], \"indexes\": [0]}")
                .expect(200);
        assertThat(show("cancelled-retried")).isEqualTo("cancelled: succeeded cancelled cancelled");

        api.post("/locks/nightly").expectProblem(409, "lock-held");
        long fence = api.get("/locks/nightly").number("/holders/0/fence");
        api.with("Lease-Id", "lease-of-the-holder").delete("/locks/nightly").expect(204);
        assertThat(api.post("/locks/nightly").expect(201).number("/fence")).isGreaterThan(fence);
        assertThat(sent(backend)).isEmpty();
    }

    private void assertRunsOn(Backend backend) {
        for (String name : List.of("scheduled", "busy", "doubted", "locked-out", "running-put", "waiting-408-put")) {
            awaitBatch(name, "succeeded: succeeded");
        }
        awaitBatch("paused", "succeeded: succeeded succeeded");
        awaitBatch("resting", "failed: unknown succeeded");
        awaitBatch("waiting-408", "failed: unknown succeeded");
        awaitBatch("ordered", "paused: unknown queued succeeded");
        awaitBatch("ordered-408", "paused: unknown queued");
        assertThat(sent(backend))
                .containsExactlyInAnyOrder(
                        "scheduled-0",
                        "busy-0",
                        "doubted-0",
                        "locked-out-0",
                        "running-put-0",
                        "waiting-408-put-0",
                        "paused-0",
                        "paused-1",
                        "resting-1",
                        "waiting-408-1",
                        "ordered-2");

        for (String name : List.of("ordered", "ordered-408")) {
            api.post(path(name) + "/resolve", "{\"indexes\": [0], \"state\": \"succeeded\"}")
                    .expect(200);
        }
        awaitBatch("ordered", "succeeded: succeeded succeeded succeeded");
        awaitBatch("ordered-408", "succeeded: succeeded succeeded");
    }

    private void assertOldKeysOutlastARetry(Backend backend) {
        api.post(path("ended") + "/retry").expect(200);
        awaitBatch("ended", "failed: succeeded succeeded unknown unknown unknown succeeded succeeded unknown unknown");
        assertThat(sent(backend))
                .filteredOn(key -> key.startsWith("ended"))
                .containsExactlyInAnyOrder("ended-1", "ended-6");
    }

    private void assertSums() {
        List<JsonNode> batches = api.get("/batches?limit=100")
                .json()
                .get("batches")
                .valueStream()
                .toList();
        for (JsonNode batch : batches) {
            List<String> states = states(batch.get("name").asString());
            batch.get("counts")
                    .forEachEntry((state, count) -> assertThat(states)
                            .as("%s", batch)
                            .filteredOn(state::equals)
                            .hasSize(count.asInt()));
        }
        for (JsonNode pool : api.get("/pools").json().get("pools")) {
            for (String state : List.of("queued", "unknown")) {
                assertThat(pool.required(state).asInt())
                        .as("%s", pool)
                        .isEqualTo(batches.stream()
                                .filter(batch -> batch.get("pool").equals(pool.get("name")))
                                .mapToInt(
                                        batch -> batch.get("counts").get(state).asInt())
                                .sum());
            }
        }
    }

    /** The Idempotency-Key of each call, with the batch's name in place of its id. */
    private List<String> sent(Backend backend) {
        Map<String, String> names =
                ids.entrySet().stream().collect(Collectors.toMap(Map.Entry::getValue, Map.Entry::getKey));
        return backend.requests().stream()
                .filter(request -> !request.target().equals("/callback"))
                .map(request -> request.header("Idempotency-Key")
                        .replace(request.header("Sluice-Batch"), names.get(request.header("Sluice-Batch"))))
                .toList();
    }

    private void awaitBatch(String name, String expected) {
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(show(name)).as(name).isEqualTo(expected));
    }

    private String show(String name) {
        return api.get(path(name)).text("/state") + ": " + String.join(" ", states(name));
    }

    private List<String> states(String name) {
        return api.get(path(name) + "/items")
                .json()
                .get("items")
                .valueStream()
                .map(item -> item.get("state").asString())
                .toList();
    }

    private String path(String name) {
        return "/batches/" + ids.get(name);
    }

    /** Points the copy at this backend, and sets its clock to half a minute after the kill. Returns by how much. */
    private static Duration load(TestStore store, StoreKind kind, Backend backend) throws Exception {
        if (kind == StoreKind.SQLITE) {
            Files.copy(FIXTURES.resolve("sluice.db"), Path.of(store.url().substring("jdbc:sqlite:".length())));
        } else {
            PostgresServer.execute(
                    store.url(),
                    "CREATE PUBLICATION everything FOR ALL TABLES;"
                            + Files.readString(FIXTURES.resolve("postgres.sql")));
        }
        try (Session session = new Session(DriverManager.getConnection(store.url()), false)) {
            Sql sql = new Sql(session);
            for (var pool : sql.list(
                    "SELECT name, function FROM pools WHERE function IS NOT NULL",
                    row -> Map.entry(row.text(), new String(row.bytes(), UTF_8)))) {
                byte[] function =
                        pool.getValue().replace(OLD_BACKEND, backend.url()).getBytes(UTF_8);
                sql.update("UPDATE pools SET function = ? WHERE name = ?", function, pool.getKey());
            }
            sql.update("UPDATE batches SET callback_url = replace(callback_url, ?, ?)", OLD_BACKEND, backend.url());
            sql.update("UPDATE callbacks SET url = ?, origin = ?", backend.url() + "/callback", backend.url());
            long written = sql.list("SELECT last_number FROM gate", Row::number).getFirst();
            Duration ahead =
                    Duration.between(Instant.now(), Micros.toInstant(written).plusSeconds(30));
            if (kind == StoreKind.SQLITE) {
                store.advanceClock(ahead);
            } else {
                sql.update("""
                        CREATE OR REPLACE FUNCTION clock_micros() RETURNS BIGINT LANGUAGE SQL
                        AS 'SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::BIGINT + %d'""".formatted(Micros.of(ahead)));
            }
            return ahead;
        }
    }
}
