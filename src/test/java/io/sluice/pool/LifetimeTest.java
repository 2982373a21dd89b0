package io.sluice.pool;

import static io.sluice.testing.TestPool.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.batch.BatchService;
import io.sluice.function.BatchFunction;
import io.sluice.function.Outcome;
import io.sluice.function.Reply;
import io.sluice.function.Task;
import io.sluice.json.Json;
import io.sluice.queue.NewBatch;
import io.sluice.queue.NewItem;
import io.sluice.queue.Safeguards;
import io.sluice.queue.Skipped;
import io.sluice.queue.Submitter;
import io.sluice.queue.Sweeper;
import io.sluice.queue.WhenFull;
import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.Backend.Response;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestPool;
import io.sluice.testing.TestStore;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/** What needs a server of its own: restarts, configuration and sweeping. */
@ParameterizedClass
@EnumSource(StoreKind.class)
class LifetimeTest {
    private final TestStore store;

    LifetimeTest(StoreKind kind) {
        store = new TestStore(kind);
    }

    static class Halve implements BatchFunction {
        @Override
        public String type() {
            return "halve";
        }

        @Override
        public Task prepare(JsonNode settings) {
            return call -> {
                int number = Integer.parseInt(call.item().toString());
                if (number % 2 == 1) {
                    throw new StackOverflowError("odd");
                }
                return new Outcome.Succeeded(new Reply(null, Json.of("" + number / 2), false));
            };
        }
    }

    @Test
    void aCleanStopLeavesNothingUnknownAndARestartKeepsRestsPausesAndPatches() {
        String[] configured = {
            "--sluice.pools.nightly.limit=3",
            "--sluice.pools.nightly.queue-capacity=50",
            "--sluice.pools.nightly.function.type=http",
            "--sluice.pools.nightly.function.url=http://127.0.0.1:1/{id}",
            "--sluice.pools.nightly.function.retry-on=503,409",
            "--sluice.pools.nightly.function.success-when.path=/code",
            "--sluice.pools.nightly.function.success-when.in[0]=00",
            "--sluice.pools.naps.limit=1",
            "--sluice.pools.naps.function={\"type\": \"sleep\", \"duration\": \"1h\"}",
            "--sluice.pools.nightly.function.probe-url=http://127.0.0.1:1/up",
            "--sluice.pools.nightly.function.confirm.url=http://127.0.0.1:1/{id}",
            "--sluice.pools.nightly.function.confirm.not-found-after=5m",
            "--sluice.pools.nightly.function.confirm.success-when.status=200",
            "--sluice.pools.nightly.file.decimal=,",
            "--sluice.pools.nightly.file.totals-row=true"
        };
        Server first = new Server(store, configured);
        TestPool busy = new TestPool(first.api()).put("\"limit\": 3").holdCalls();
        TestPool resting = new TestPool(first.api()).put("\"limit\": 1", "\"cooldown\": \"1h\"");
        resting.backend.behave(_ -> Response.HANG_UP);
        String batch = busy.submit(10);
        resting.submit(2);
        String nap = first.api()
                .post("/batches", "{\"pool\": \"naps\", \"items\": [1]}")
                .header("Location");
        first.api().patch("/pools/nightly", "{\"limit\": 9}").expect(200);
        first.api().post("/pools/nightly/pause").expect(200);
        busy.awaitOpen(3);
        resting.awaitWaitingOn("cooldown");

        CompletableFuture<Void> stopped = CompletableFuture.runAsync(first::close);
        eventually(() ->
                busy.api.get(busy.path).json().path("waitingOn").asString("").equals("replica"));
        busy.answerAll();
        stopped.join();
        assertThat(busy.backend.requests()).hasSize(3);

        configured[7] = "--sluice.pools.naps.limit=2";
        try (Server second = new Server(store, configured)) {
            Api api = second.api();
            assertThat(api.get(batch + "?wait=60s").text("/state")).isEqualTo("succeeded");
            assertThat(busy.indexesSent()).hasSize(10).doesNotHaveDuplicates();
            eventually(() -> api.get(nap + "/items").text("/items/0/state").equals("running"));
            assertThat(api.get(nap + "/items").number("/items/0/attempts")).isEqualTo(1);
            assertThat(api.get(resting.path).text("/waitingOn")).isEqualTo("cooldown");
            assertThat(resting.backend.requests()).hasSize(1);

            Answer nightly = api.get("/pools/nightly");
            assertThat(nightly.number("/limit")).isEqualTo(9);
            assertThat(nightly.number("/queueCapacity")).isEqualTo(50);
            assertThat(nightly.json().get("file")).hasToString("{\"decimal\":\",\",\"totalsRow\":true}");
            assertThat(nightly.text("/paused")).isEqualTo("true");
            assertThat(nightly.json().at("/function/retryOn").toString()).isEqualTo("[503,409]");
            assertThat(nightly.json().at("/function/successWhen/in").toString()).isEqualTo("[\"00\"]");
            assertThat(nightly.json().at("/function/confirm/successWhen/status").toString())
                    .isEqualTo("[200]");
            assertThat(api.get("/pools/naps").number("/limit")).isEqualTo(2);
        } finally {
            busy.backend.close();
            resting.backend.close();
        }
    }

    @Test
    void aMisspeltPoolSettingStopsTheStart() {
        assertThatThrownBy(() -> new Server(
                        store,
                        "--sluice.pools.bank.limit=1",
                        "--sluice.pools.bank.rat=5/s",
                        "--logging.level.root=off"))
                .hasStackTraceContaining("Unknown field \"rat\"");
    }

    @Test
    void aBeanThatThrowsFreesItsSlotAndOnlyUnknownItemsOutlastTheRetention() {
        try (Server server = new Server(store, List.of(Halve.class), "--sluice.retention=1h")) {
            Api api = server.api();
            api.put("/pools/halves", "{\"limit\": 1, \"function\": {\"type\": \"halve\"}}")
                    .expect(201);
            Answer odd = api.post("/batches?wait=60s", "{\"pool\": \"halves\", \"items\": [1, 8]}")
                    .expect(200);
            String kept = "/batches/" + odd.text("/id");
            assertThat(api.get(kept + "/items").text("/items/0/error")).contains("odd");
            assertThat(api.get(kept + "/items").number("/items/1/output")).isEqualTo(4);
            Api keyed = api.with("Idempotency-Key", "night");
            String even = "{\"pool\": \"halves\", \"items\": [2, 4, 6]}";
            String expiring = keyed.post("/batches?wait=60s", even).text("/id");

            store.advanceClock(Duration.ofMinutes(59));
            sweep(server, () -> true);
            assertThat(keyed.post("/batches", even).text("/id")).isEqualTo(expiring);
            store.advanceClock(Duration.ofMinutes(2));
            sweep(server, () -> store.rowsIn("items") == 2);
            api.get("/batches/" + expiring).expectProblem(404, "batch-not-found");

            api.post(kept + "/resolve", "{\"indexes\": [0], \"state\": \"failed\"}")
                    .expect(200);
            api.delete("/pools/halves").expect(204);
            sweep(server, () -> true);
            api.get(kept).expect(200);
            store.advanceClock(Duration.ofMinutes(61));
            sweep(server, () -> store.rowsIn("batches") == 0 && store.rowsIn("pools") == 1);

            anAbandonedUploadIsNeverPublished(server);
        }
    }

    private void anAbandonedUploadIsNeverPublished(Server server) {
        NewBatch request = new NewBatch(
                "default",
                null,
                5_000,
                Json.of("{\"type\": \"halve\"}"),
                null,
                null,
                0,
                WhenFull.QUEUE,
                Duration.ZERO,
                1,
                true,
                null,
                null,
                null,
                null,
                null,
                null,
                Skipped.NONE,
                new Submitter(null, null),
                null);
        Iterator<NewItem> stalling = IntStream.range(0, 5_000)
                .mapToObj(i -> {
                    if (i == 3_000) {
                        assertThat(store.rowsIn("items")).isPositive();
                        assertThat(server.api().get("/batches").json().get("batches"))
                                .isEmpty();
                        store.advanceClock(Duration.ofMinutes(3));
                        sweep(server, () -> store.rowsIn("items") == 0);
                    }
                    return new NewItem(Json.of("2"), null);
                })
                .iterator();

        assertThatThrownBy(() -> server.bean(BatchService.class).submit(request, stalling, Safeguards.NONE))
                .hasMessageContaining("discarded");

        assertThat(store.rowsIn("batches") + store.rowsIn("items")).isZero();
    }

    private static void sweep(Server server, BooleanSupplier done) {
        eventually(() -> {
            server.bean(Sweeper.class).sweep();
            return done.getAsBoolean();
        });
    }
}
