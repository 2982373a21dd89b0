package io.sluice.batch;

import static io.sluice.testing.TestPool.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.Backend.Response;
import io.sluice.testing.PoolContract;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ControlTest extends PoolContract {
    @Test
    void noCallStartsAfterAPauseIsAnswered() {
        pool.put("\"limit\": 4");
        String batch = pool.submit(3_000);
        eventually(() -> pool.backend.requests().size() > 100);

        Answer paused = api.post(batch + "/pause").expect(200);

        assertThat(paused.text("/state")).isEqualTo("paused");
        long begun = paused.number("/counts/succeeded") + paused.number("/counts/running");
        eventually(() -> api.get(batch).number("/counts/running") == 0);
        assertThat(pool.backend.requests()).hasSize((int) begun);
        pool.awaitWaitingOn("batch-paused");
        api.post(batch + "/resume").expect(200);
        assertThat(pool.outcome(batch).text("/state")).isEqualTo("succeeded");
        assertThat(pool.indexesSent()).hasSize(3_000).doesNotHaveDuplicates();
    }

    @Test
    void aCancelLetsCallsFinishAndItsItemsCanBeQueuedAgain() {
        pool.put("\"limit\": 2").holdCalls();
        String batch = pool.submit(5);
        pool.awaitOpen(2);

        assertThat(api.post(batch + "/cancel").number("/counts/cancelled")).isEqualTo(3);
        api.delete(batch).expectProblem(409, "batch-active");
        pool.answerAll();
        assertThat(pool.outcome(batch).text("/state")).isEqualTo("cancelled");
        assertThat(api.get(batch + "/items?state=cancelled").json().get("items"))
                .hasSize(3);

        api.post(batch + "/retry", "{\"states\": [\"cancelled\"], \"indexes\": [0, 3]}")
                .expect(200);
        assertThat(pool.outcome(batch).text("/state")).isEqualTo("cancelled");
        assertThat(pool.states(batch)).containsExactly("succeeded", "succeeded", "cancelled", "succeeded", "cancelled");
        api.post(batch + "/retry", "{\"states\": [\"cancelled\"]}").expect(200);
        assertThat(pool.outcome(batch).text("/state")).isEqualTo("succeeded");
        assertThat(pool.indexesSent()).containsExactlyInAnyOrder(0, 1, 2, 3, 4);
    }

    @Test
    void aCancelledItemThatMayHaveBeenAppliedIsUnknown() {
        pool.put("\"limit\": 1", "\"idempotent\": true");
        Response comeBackLater = new Response(429, Map.of("Retry-After", "3600"), new byte[0]);
        pool.backend.behave(call -> call.attempt() == 1 ? Response.status(500) : comeBackLater);
        String batch = pool.submit(1);
        eventually(() -> pool.items(batch).getFirst().path("status").asInt(0) == 429);

        assertThat(api.post(batch + "/cancel").number("/counts/unknown")).isEqualTo(1);

        assertThat(api.get(batch + "/items?state=unknown").json().get("items")).hasSize(1);
        assertThat(api.post(batch + "/resolve", "{\"indexes\": [0], \"state\": \"failed\"}")
                        .number("/counts/failed"))
                .isEqualTo(1);
    }

    @Test
    void aRetrySendsOnlyWhatFailedWithItsAttemptsAnew() {
        pool.put("\"limit\": 4", "\"retryOn\": [408]");
        pool.backend.behave(call -> Response.status(List.of(200, 408, 500).get(call.index())));
        String batch = pool.submit(3, "\"maxAttempts\": 2");
        pool.outcome(batch);

        api.post(batch + "/retry").expect(200);

        pool.outcome(batch);
        assertThat(pool.items(batch))
                .extracting(item -> item.get("attempts").asInt())
                .containsExactly(1, 4, 1);
        api.post(batch + "/retry", "{\"states\": [\"succeeded\"]}").expectProblem(400, "invalid-request", "states");
        api.post(batch + "/retry", "{\"indexes\": [3]}").expectProblem(400, "invalid-request", "0 to 2");
    }

    @Test
    void aRepeatedRetryOfManyUnknownItemsSendsEachOnlyOnceMore() {
        pool.put("\"limit\": 16");
        pool.backend.behave(call -> Response.status(call.index() % 3 == 0 ? 500 : 200));
        String batch = pool.submit(900);
        pool.outcome(batch);
        pool.backend.behave(call -> Response.status(call.index() % 2 == 0 ? 400 : 200));
        Api keyed = api.with("Idempotency-Key", "morning");

        for (int i = 0; i < 2; i++) {
            keyed.post(batch + "/retry", "{\"states\": [\"unknown\"]}").expect(200);
            while (pool.outcome(batch).text("/state").equals("paused")) {
                api.post(batch + "/resume");
            }
        }

        assertThat(pool.backend.requests()).hasSize(1_200);
        assertThat(api.get(batch).number("/counts/unknown"))
                .as("a refusal does not undo the first attempt")
                .isEqualTo(150);
        keyed.post(batch + "/retry").expectProblem(422, "idempotency-key-reused");
    }

    @Test
    void resolvingIsAllOrNoneAndTheBatchsStateFollows() {
        pool.put("\"limit\": 4");
        pool.backend.behave(call -> Response.status(call.index() == 0 ? 400 : 500));
        String batch = pool.submit(2);
        pool.outcome(batch);
        String paid = "\"state\": \"succeeded\", \"note\": \"on the statement\"";

        api.post(batch + "/resolve", "{\"indexes\": [1, 0], " + paid + "}")
                .expectProblem(409, "item-not-unknown", "Item 0");
        assertThat(pool.states(batch)).containsExactly("failed", "unknown");

        pool.backend.behave(_ -> Response.OK);
        api.post(batch + "/retry");
        pool.outcome(batch);
        for (int repeat = 0; repeat < 2; repeat++) {
            assertThat(api.post(batch + "/resolve", "{\"indexes\": [1], " + paid + "}")
                            .text("/state"))
                    .isEqualTo("succeeded");
        }
        assertThat(pool.items(batch).get(1).get("note").asString()).isEqualTo("on the statement");
    }

    @Test
    void aBatchPausesAtItsNumberOfFailuresSinceTheLastResume() {
        pool.put("\"limit\": 1");
        pool.backend.behave(call -> Response.status(call.index() % 2 == 0 ? 200 : 400));
        String batch = pool.submit(20, "\"pauseAfterFailures\": 3");

        assertThat(pool.outcome(batch).text("/pausedReason")).contains("pauseAfterFailures");
        assertThat(pool.backend.requests()).hasSize(6);
        api.post(batch + "/resume");
        assertThat(pool.outcome(batch).number("/counts/failed")).isEqualTo(6);
    }

    @Test
    void twentyCallsInARowThatEndUnknownOr401PauseAnyBatch() {
        pool.put("\"limit\": 1");
        pool.backend.behave(call -> Response.status(call.index() == 10 ? 200 : call.index() % 2 == 0 ? 401 : 500));

        Answer paused = pool.outcome(pool.submit(100));

        assertThat(paused.text("/pausedReason")).contains("20 calls in a row");
        assertThat(pool.backend.requests()).hasSize(31);
    }

    @Test
    void batchesAreListedNewestFirstByPoolAndState() {
        pool.put("\"limit\": 1");
        String done = pool.submit(1);
        pool.outcome(done);
        api.post(pool.path + "/pause");
        String older = pool.submit(1);
        String newer = pool.submit(1);

        Answer page = api.get("/batches?limit=2&pool=" + pool.name);

        assertThat(paths(page)).containsExactly(newer, older);
        assertThat(paths(api.get("/batches?pool=" + pool.name + "&after=" + page.text("/next"))))
                .containsExactly(done);
        assertThat(paths(api.get("/batches?state=succeeded&limit=1"))).containsExactly(done);
        api.delete(done).expect(204);
        api.get(done).expectProblem(404, "batch-not-found");
        assertThat(paths(api.get("/batches?limit=3"))).startsWith(newer, older).doesNotContain(done);
    }

    private static List<String> paths(Answer page) {
        return page.json()
                .get("batches")
                .valueStream()
                .map(batch -> "/batches/" + batch.get("id").asString())
                .toList();
    }
}
