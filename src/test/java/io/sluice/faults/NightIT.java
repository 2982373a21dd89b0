package io.sluice.faults;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.Backend;
import io.sluice.testing.Backend.Request;
import io.sluice.testing.Backend.Response;
import io.sluice.testing.Bank;
import io.sluice.testing.Bank.Fate;
import io.sluice.testing.JarServer;
import io.sluice.testing.Scratch;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A night of payouts with nobody watching, judged by the bank's own record. The bank loses requests and answers,
 * decides late and goes down, while Sluice is killed again and again. {@code -Dnight=full} runs it at full size on each
 * deployment.
 */
class NightIT {
    private static final boolean FULL = "full".equals(System.getProperty("night"));
    private static final int PAYOUTS = FULL ? 10_000 : 600;
    private static final int KILLS = FULL ? 20 : 1;
    private static final Duration OUTAGE = Duration.ofSeconds(FULL ? 60 : 1);
    private static final int CAP = 8;

    private final Random random = new Random(Long.getLong("seed", 1));
    private final Bank bank = new Bank(_ -> fate());
    private final int port = Scratch.freePort();
    private final List<Backend> bankServers = new ArrayList<>();
    private volatile int lastCaller;

    enum Deployment {
        SQLITE,
        POSTGRES,
        THREE_REPLICAS
    }

    static Stream<Deployment> deployments() {
        return FULL ? Stream.of(Deployment.values()) : Stream.of(Deployment.SQLITE);
    }

    @ParameterizedTest
    @MethodSource("deployments")
    void everyPayoutIsSettledUnattended(Deployment deployment) throws Exception {
        if (deployment == Deployment.THREE_REPLICAS) {
            try (Cluster cluster = new Cluster(Cluster.Layout.DIRECT)) {
                cluster.awaitWhole();
                run(deployment, cluster.replicas);
            }
        } else {
            TestStore store = new TestStore(StoreKind.valueOf(deployment.name()));
            try (JarServer server = JarServer.start(store, "--sluice.secrets.replica=0")) {
                run(deployment, List.of(server));
            }
        }
    }

    @AfterEach
    void closeTheBank() {
        bankServers.forEach(Backend::close);
    }

    private void run(Deployment deployment, List<JarServer> replicas) {
        openTheBank();
        Api api = replicas.getFirst().api();
        String batch = submit(api);
        CompletableFuture<Void> outage = CompletableFuture.runAsync(this::goDownHalfway, Thread::startVirtualThread);
        for (int kill = 1; kill <= KILLS; kill++) {
            awaitPayments(Math.max(
                    kill * PAYOUTS * 9 / 10 / (KILLS + 1), bank.payments().size() + 1));
            replicas.get(lastCaller).kill().launch();
        }
        outage.join();
        replicas.forEach(JarServer::awaitReady);
        Answer ended = api.get(batch + "?wait=5m").expect(200);

        assertThat(ended.number("/counts/succeeded") + ended.number("/counts/failed"))
                .as(ended.body())
                .isEqualTo(PAYOUTS);
        Map<String, Integer> payments = bank.payments();
        List<String> lines = api.with("Accept", "application/x-ndjson")
                .get(batch + "/items")
                .body()
                .lines()
                .toList();
        assertThat(lines).hasSize(PAYOUTS);
        for (String line : lines) {
            JsonNode item = JsonMapper.shared().readTree(line);
            String reference = item.at("/item/reference").asString();
            boolean succeeded = item.get("state").asString().equals("succeeded");
            assertThat(payments.getOrDefault(reference, 0)).as(line).isEqualTo(succeeded ? 1 : 0);
            assertThat(bank.hasRejected(reference)).as(line).isEqualTo(!succeeded);
        }
        int peak = bankServers.stream().mapToInt(Backend::peak).max().orElseThrow();
        assertThat(peak).isEqualTo(CAP);
        Map<String, Long> requests = bankServers.stream()
                .flatMap(server -> server.requests().stream())
                .collect(groupingBy(Request::method, Collectors.counting()));
        System.out.printf(
                "%s: %s after %d kills; requests %s, at most %d at once%n",
                deployment, ended.json().get("counts"), KILLS, requests, peak);
    }

    private String submit(Api api) {
        api.put("/pools/bank", """
                {"limit": %d, "function": {
                  "type": "http", "url": "BANK/payouts", "headers": {"X-Replica": "{secret:replica}"},
                  "timeout": "3s", "cooldown": "500ms", "probeUrl": "BANK/health",
                  "failedWhen": {"path": "/status", "in": ["REJECTED"]},
                  "confirm": {"url": "BANK/payouts/{reference}", "every": "200ms", "notFoundAfter": "2s",
                              "successWhen": {"path": "/status", "in": ["SETTLED"]},
                              "failedWhen": {"path": "/status", "in": ["REJECTED"]}}}}""".formatted(CAP).replace("BANK", "http://127.0.0.1:" + port))
                .expect(201);
        String items = IntStream.range(0, PAYOUTS)
                .mapToObj("{\"reference\": \"P-%d\"}"::formatted)
                .collect(joining(","));
        return "/batches/"
                + api.post("/batches", "{\"pool\": \"bank\", \"items\": [" + items + "]}")
                        .expect(202)
                        .text("/id");
    }

    private Fate fate() {
        int percent = random.nextInt(100);
        if (percent < 2) {
            return percent == 0 ? Fate.REQUEST_LOST : Fate.ANSWER_LOST;
        }
        return percent < 4 ? Fate.REJECTED_LATER : percent < 12 ? Fate.SETTLED_LATER : Fate.SETTLED;
    }

    private void openTheBank() {
        bankServers.add(new Backend(port, request -> {
            lastCaller = Integer.parseInt(request.header("X-Replica"));
            Thread.sleep(Duration.ofMillis(20));
            return bank.answer(request);
        }));
    }

    /** First its gateway answers everything with a bare 503, and then nothing listens at all. */
    private void goDownHalfway() {
        awaitPayments(PAYOUTS * 6 / 10);
        bankServers.getLast().behave(_ -> Response.status(503));
        Timing.pause(OUTAGE.dividedBy(2));
        bankServers.getLast().close();
        Timing.pause(OUTAGE.dividedBy(2));
        openTheBank();
    }

    private void awaitPayments(int count) {
        await().atMost(Duration.ofMinutes(15))
                .pollInterval(Duration.ofMillis(20))
                .until(() -> bank.payments().size() >= count);
    }
}
