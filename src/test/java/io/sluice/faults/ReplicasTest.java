package io.sluice.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.Backend;
import io.sluice.testing.PostgresServer;
import io.sluice.testing.Server;
import io.sluice.testing.TestStore;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Pools on two replicas, in this JVM. */
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ReplicasTest {
    private static String url;
    private static Link link;
    private static List<Server> replicas;

    private final Backend backend = new Backend();

    @BeforeAll
    static void start() {
        PostgresServer postgres = PostgresServer.shared();
        url = postgres.createDatabase();
        // Sluice must not depend on the database's default.
        String strict = "&options=-c%20default_transaction_isolation=repeatable%5C%20read";
        link = new Link(postgres.port());
        replicas = List.of(
                new Server(new TestStore(url + strict), "--sluice.secrets.replica=0"),
                new Server(
                        new TestStore(url.replace(":" + postgres.port(), ":" + link.port())),
                        "--sluice.secrets.replica=1"));
    }

    @AfterAll
    static void stop() throws IOException {
        replicas.forEach(Server::close);
        link.close();
    }

    @AfterEach
    void closeBackend() {
        backend.close();
    }

    @Test
    void poolsSpreadOverTheReplicas() {
        assertThat(Stream.of("a", "b", "c", "d").map(pool -> createPool(pool, "\"limit\": 1")))
                .containsExactlyInAnyOrder(0, 0, 1, 1);
    }

    @Test
    void theLimitHoldsForBatchesSentToBoth() {
        createPool("limited", "\"limit\": 3");
        CountDownLatch full = new CountDownLatch(3);
        backend.behave(_ -> {
            full.countDown();
            full.await();
            Thread.sleep(10);
            return Backend.Response.OK;
        });

        runOnBoth("limited", 30);

        assertThat(backend.peak()).isEqualTo(3);
    }

    @Test
    void theRateHoldsForBatchesSentToBoth() {
        createPool("paced", "\"limit\": 10, \"rate\": \"20/s\"");
        long began = System.nanoTime();

        runOnBoth("paced", 15);

        assertThat(Timing.since(began)).isGreaterThanOrEqualTo(Duration.ofMillis(29 * 50));
    }

    @Test
    void aReplicaThatDoesNotRunThePoolPausesCancelsAndWaits() {
        Api bystander = api(1 - createPool("steered", "\"limit\": 2, \"rate\": \"50/s\""));
        String batch = "/batches/" + submit(bystander, "steered", 5_000, "").text("/id");
        Timing.until("calls", () -> backend.requests().size() > 5);

        var untilPaused = bystander.async(api -> api.get(batch + "?wait=2m"));
        bystander.post(batch + "/pause").expect(200);
        assertThat(untilPaused.join().text("/state")).isEqualTo("paused");
        int sent = assertNoMoreCalls(bystander, batch);

        bystander.post(batch + "/resume").expect(200);
        Timing.until("more calls", () -> backend.requests().size() > sent);
        bystander.post(batch + "/cancel").expect(200);
        assertNoMoreCalls(bystander, batch);
        assertThat(bystander.get(batch + "?wait=2m").text("/state")).isEqualTo("cancelled");
    }

    @Test
    void aReplicaWithoutItsStoreRefusesStaysLiveAndComesBack() {
        Api alone = api(1);
        createPool("cut-off", "\"limit\": 1");
        String batch = "/batches/" + submit(alone, "cut-off", 1, "").text("/id");
        link.cut();
        try {
            List<CompletableFuture<Answer>> answers = List.of(
                    alone.async(api -> api.post("/locks/cut-off")),
                    alone.async(api -> api.post("/locks/cut-off", "{\"wait\": \"5m\"}")),
                    alone.async(api -> api.get("/pools")),
                    alone.async(api -> api.get(batch + "?wait=5m")),
                    alone.async(api -> api.post(batch + "/retry")),
                    alone.async(api -> api.delete("/pools/absent")),
                    alone.async(api -> submit(api, "cut-off", 1, "")));
            for (CompletableFuture<Answer> answer : answers) {
                assertThat(answer.join().expectProblem(503, "store-unavailable").header("Retry-After"))
                        .isEqualTo("1");
            }
            alone.get("/actuator/health/readiness").expect(503);
            alone.get("/actuator/health/liveness").expect(200);
            api(0).post("/locks/still-served").expect(201);
        } finally {
            link.heal();
        }
        Timing.until("readiness", () -> alone.get("/actuator/health/readiness").status() == 200);
        alone.post("/locks/served-again").expect(201);
    }

    @Test
    void aFrozenWriterThatNoTimeoutCatchesIsCutOff() throws SQLException {
        try (Connection frozen = DriverManager.getConnection(url);
                Statement statement = frozen.createStatement()) {
            statement.execute("BEGIN; SELECT pg_advisory_xact_lock('gate'::regclass::oid::bigint)");

            api(0).post("/locks/past-the-frozen").expect(201);

            assertThat(frozen.isValid(10)).isFalse();
        }
    }

    /** Only calls that already had a slot when the answer came may still arrive. Returns the calls so far. */
    private int assertNoMoreCalls(Api api, String batch) {
        int atAnswer = backend.requests().size();
        Timing.until("calls to end", () -> api.get(batch).number("/counts/running") == 0);
        Timing.pause(Duration.ofMillis(200));
        assertThat(backend.requests()).hasSizeBetween(atAnswer, atAnswer + 2);
        return backend.requests().size();
    }

    /** Returns the replica that runs it. */
    private int createPool(String name, String settings) {
        api(0).put("/pools/" + name, """
                {%s, "function": {"type": "http", "url": "%s", "headers": {"Replica": "{secret:replica}"}}}
                """.formatted(settings, backend.url())).expect(201);
        submit(api(1), name, 1, "?wait=2m").expect(200);
        return Integer.parseInt(backend.requests().getLast().header("Replica"));
    }

    private static void runOnBoth(String pool, int items) {
        Stream.of(api(0), api(1))
                .map(replica -> replica.async(api -> submit(api, pool, items, "?wait=2m")))
                .toList()
                .forEach(batch ->
                        assertThat(batch.join().number("/counts/succeeded")).isEqualTo(items));
    }

    private static Answer submit(Api api, String pool, int items, String query) {
        return api.post(
                "/batches" + query,
                "{\"pool\": \"%s\", \"items\": %s}"
                        .formatted(pool, IntStream.range(0, items).boxed().toList()));
    }

    private static Api api(int replica) {
        return replicas.get(replica).api();
    }
}
