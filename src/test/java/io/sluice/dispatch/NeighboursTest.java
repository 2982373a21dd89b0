package io.sluice.dispatch;

import static io.sluice.testing.TestPool.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.function.BatchFunction;
import io.sluice.function.Outcome;
import io.sluice.function.Reply;
import io.sluice.function.Task;
import io.sluice.json.Json;
import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestPool;
import io.sluice.testing.TestStore;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/** A backend or a plug-in that misbehaves holds up only its own items. */
class NeighboursTest {
    private static final String HEALTHY = "{\"items\": [1], \"function\": {\"type\": \"sleep\", \"duration\": \"0s\"}}";

    private static final AtomicBoolean BROKEN = new AtomicBoolean();
    private static volatile CompletableFuture<Void> prepared = CompletableFuture.completedFuture(null);

    static class Careless implements BatchFunction {
        @Override
        public String type() {
            return "careless";
        }

        @Override
        public Task prepare(JsonNode settings) {
            if (BROKEN.get()) {
                throw new NoClassDefFoundError("com/example/Gone");
            }
            prepared.join();
            return call -> switch (call.index()) {
                case 0 -> new Outcome.Succeeded(null);
                case 1 -> new Outcome.Succeeded(Reply.of(Json.of("not {json")));
                case 2 -> new Outcome.Refused(null, null);
                default -> new Outcome.NotApplied(null, null, false, null);
            };
        }
    }

    @Test
    void anOriginThatHangsLeavesSlotsOfTheDefaultPoolToOthers() {
        try (Server server = new Server(new TestStore(StoreKind.SQLITE));
                TestPool hung = new TestPool(server.api()).holdCalls()) {
            for (int batch = 0; batch < 26; batch++) {
                server.api()
                        .post("/batches", """
                        {"items": %s, "function": {"type": "http", "url": "%s", "timeout": "5m"}}""".formatted(TestPool.numbers(20), hung.backend.url()))
                        .expect(202);
            }
            hung.awaitOpen(224);

            assertThat(server.api().post("/batches?wait=20s", HEALTHY).text("/state"))
                    .isEqualTo("succeeded");

            assertThat(hung.backend.peak()).isEqualTo(224);
            eventually(
                    () -> server.api().get("/pools/default").text("/waitingOn").equals("slots"));
            hung.answerAll();
            eventually(() -> server.api().get("/pools/default").number("/queued") == 0);
        }
    }

    @ParameterizedTest
    @EnumSource(StoreKind.class)
    void aCarelessPlugInHoldsUpOnlyItsOwnItems(StoreKind kind) {
        TestStore store = new TestStore(kind);
        String batch;
        try (Server before = new Server(store, List.of(Careless.class))) {
            before.api().post("/pools/default/pause").expect(200);
            batch = before.api()
                    .post(
                            "/batches",
                            "{\"items\": [0, 1, 2, 3], \"maxAttempts\": 1, \"function\": {\"type\": \"careless\"}}")
                    .expect(202)
                    .header("Location");
        }
        BROKEN.set(true);
        prepared = new CompletableFuture<>();
        try (Server server = new Server(store, List.of(Careless.class))) {
            Api api = server.api();
            api.post("/pools/default/resume").expect(200);
            eventually(
                    () -> api.get(batch).json().path("lastError").asString("").contains("com/example/Gone"));
            assertThat(api.post("/batches?wait=20s", HEALTHY).text("/state")).isEqualTo("succeeded");

            BROKEN.set(false);
            eventually(() -> prepared.getNumberOfDependents() > 0);
            assertThat(api.post("/batches?wait=20s", HEALTHY).text("/state")).isEqualTo("succeeded");
            prepared.complete(null);

            api.get(batch + "?wait=60s").expect(200);
            Answer items = api.get(batch + "/items");
            assertThat(items.json().findValuesAsString("state"))
                    .containsExactly("succeeded", "succeeded", "failed", "failed");
            assertThat(items.text("/items/1/output")).isEqualTo("not {json");
        } finally {
            BROKEN.set(false);
            prepared.complete(null);
        }
    }
}
