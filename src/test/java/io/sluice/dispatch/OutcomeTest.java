package io.sluice.dispatch;

import static io.sluice.testing.TestPool.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.Backend;
import io.sluice.testing.Backend.Response;
import io.sluice.testing.PoolContract;
import io.sluice.testing.Scratch;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class OutcomeTest extends PoolContract {
    /** Each item is the statuses that its attempts get. */
    private void answerAsTheItemSays() {
        pool.backend.behave(call -> {
            String[] statuses = call.body().replace("\"", "").split(" ", -1);
            return Response.status(Integer.parseInt(statuses[Math.min(call.attempt(), statuses.length) - 1]));
        });
    }

    private List<String> endings(String batch) {
        pool.outcome(batch);
        return pool.items(batch).stream()
                .map(item -> item.get("state").asString() + " after " + item.get("attempts"))
                .toList();
    }

    @Test
    void whatMayHaveBeenAppliedIsNeverSentAgainUnasked() {
        pool.put("\"limit\": 8", "\"retryOn\": [408, 409]");
        answerAsTheItemSays();

        String batch = pool.submit("""
                ["201", "400", "301", "302", "500", "503", "429 200", "409 200", "408", "408 500"]""", "\"maxAttempts\": 2");

        assertThat(endings(batch))
                .containsExactly(
                        "succeeded after 1",
                        "failed after 1",
                        "failed after 1",
                        "unknown after 1",
                        "unknown after 1",
                        "unknown after 1",
                        "succeeded after 2",
                        "succeeded after 2",
                        "failed after 2",
                        "unknown after 2");
        assertThat(api.get(batch).text("/state")).isEqualTo("failed");
        assertThat(pool.backend.requests()).hasSize(14);
    }

    @Test
    void anIdempotentItemIsRetriedButCanNoLongerBeCalledFailed() {
        pool.put("\"limit\": 8", "\"idempotent\": true");
        answerAsTheItemSays();

        String batch = pool.submit("[\"500 200\", \"500\", \"500 400\", \"500 408\"]", "\"maxAttempts\": 2");

        assertThat(endings(batch))
                .containsExactly("succeeded after 2", "unknown after 2", "unknown after 2", "unknown after 2");
        assertThat(pool.backend.requests().stream()
                        .map(call -> call.header("Idempotency-Key"))
                        .distinct())
                .hasSize(4);
    }

    @Test
    void aWaitingRetryIsNotSentOnceItsFunctionHasCeasedToBeIdempotent() {
        pool.put("\"limit\": 1", "\"idempotent\": true");
        pool.backend.behave(call -> {
            if (call.index() > 0 || call.attempt() > 1) {
                return Response.OK;
            }
            api.patch(
                    pool.path, "{\"function\": {\"type\": \"http\", \"url\": \"%s/\"}}".formatted(pool.backend.url()));
            return Response.status(500);
        });

        String batch = pool.submit(2, "\"lockKey\": \"" + pool.name + "\"", "\"ordered\": false");

        assertThat(endings(batch)).containsExactly("unknown after 1", "succeeded after 1");
        api.post(batch + "/retry", "{\"states\": [\"unknown\"]}").expect(200);
        assertThat(endings(batch)).containsExactly("succeeded after 2", "succeeded after 1");
    }

    @Test
    void aNewBatchDoesNotInheritTheRestsOfADeletedOne() {
        pool.put("\"limit\": 2", "\"cooldown\": \"1h\"");
        pool.backend.behave(_ -> Response.HANG_UP);
        String lost = pool.submit(1);
        pool.outcome(lost);
        long batches = server.store().rowsIn("batches");
        api.delete(lost).expect(204);
        eventually(() -> server.store().rowsIn("batches") < batches);

        pool.backend.behave(_ -> Response.OK);

        assertThat(endings(pool.submit(1, "\"concurrency\": 1"))).containsExactly("succeeded after 1");
    }

    @ParameterizedTest
    @ValueSource(ints = {408, 504})
    void aTimeoutsAnswerLeavesTheItemUnknownAndCoolsItsSlotAndLockKey(int status) {
        pool.put("\"limit\": 1", "\"cooldown\": \"5m\"");
        pool.backend.behave(call -> call.index() == 0 ? Response.status(status) : Response.OK);
        String batch = pool.submit(2, "\"lockKey\": \"" + pool.name + "/{item}\"");

        pool.awaitWaitingOn("cooldown");
        assertThat(pool.states(batch)).containsExactly("unknown", "queued");
        api.post("/locks/" + pool.name + "/0").expect(409);
        server.store().advanceClock(Duration.ofMinutes(5));

        assertThat(endings(batch)).containsExactly("unknown after 1", "succeeded after 1");
        assertThat(pool.indexesSent()).containsExactly(0, 1);
    }

    @Test
    void aPendingAnswerIsUnknownAndAPlainRetryLeavesItAlone() {
        pool.put(
                "\"limit\": 1",
                "\"successWhen\": {\"path\": \"/status\", \"in\": [\"SETTLED\"]}",
                "\"failedWhen\": {\"path\": \"/status\", \"in\": [\"REJECTED\"]}");
        pool.backend.behave(call -> Response.json(200, "{\"status\": " + call.body() + "}"));
        String batch = pool.submit("[\"SETTLED\", \"PENDING\", \"REJECTED\"]");
        pool.outcome(batch);

        api.post(batch + "/retry").expect(200);

        assertThat(endings(batch)).containsExactly("succeeded after 1", "unknown after 1", "failed after 2");
    }

    @Test
    void failedWhenDoesNotClearAnEarlierAttemptsDoubt() {
        pool.put("\"limit\": 1", "\"idempotent\": true", "\"failedWhen\": {\"path\": \"/attempt\", \"in\": [2]}");
        pool.backend.behave(call -> Response.json(500, "{\"attempt\": " + call.attempt() + "}"));

        assertThat(endings(pool.submit(1))).containsExactly("unknown after 2");
    }

    @Test
    void a409AfterAnAttemptInDoubtMeansStillInProgress() {
        pool.put("\"limit\": 8", "\"idempotent\": true", "\"cooldown\": \"50ms\"");
        answerAsTheItemSays();

        String batch = pool.submit("[\"504 409 200\", \"504 409\", \"409\"]", "\"maxAttempts\": 3");

        assertThat(endings(batch)).containsExactly("succeeded after 3", "unknown after 3", "failed after 1");
    }

    @Test
    void anItemThatIsStillInProgressWaitsOutTheCooldown() {
        pool.put("\"limit\": 8", "\"idempotent\": true", "\"cooldown\": \"5m\"");
        answerAsTheItemSays();
        String batch = pool.submit("[\"500 409 200\"]");
        eventually(() -> pool.items(batch).getFirst().path("status").asInt(0) == 409);

        assertThat(api.get(batch + "?wait=1s").text("/state")).isEqualTo("running");
        server.store().advanceClock(Duration.ofMinutes(5));

        assertThat(endings(batch)).containsExactly("succeeded after 3");
    }

    @ParameterizedTest
    @CsvSource({"POST, 22, succeeded after 2", "POST, 23, unknown after 1", "PUT, 23, succeeded after 2"})
    void aCallInDoubtIsRepeatedOnlyWhileTheBackendRemembersItsKey(String method, int hours, String ending) {
        pool.put("\"limit\": 1", "\"idempotent\": true", "\"cooldown\": \"1h\"", "\"method\": \"" + method + "\"");
        answerAsTheItemSays();
        String batch = pool.submit("[\"504 200\"]");
        pool.awaitWaitingOn("cooldown");

        server.store().advanceClock(Duration.ofHours(hours));

        assertThat(endings(batch)).containsExactly(ending);
    }

    @Test
    void aRetryThatWasSafeWhenItWasAskedForIsNotSentOnceTheKeyIsForgotten() {
        pool.put("\"limit\": 1", "\"idempotent\": true", "\"idempotentFor\": \"1h\"");
        answerAsTheItemSays();
        String batch = pool.submit("[\"500 200\"]", "\"maxAttempts\": 1");
        pool.outcome(batch);
        api.post(pool.path + "/pause").expect(200);
        api.post(batch + "/retry", "{\"states\": [\"unknown\"]}").expect(200);

        server.store().advanceClock(Duration.ofHours(1));
        api.post(pool.path + "/resume").expect(200);

        assertThat(endings(batch)).containsExactly("unknown after 1");
        assertThat(pool.items(batch).getFirst().get("error").asString()).contains("500", "idempotentFor");
        api.post(batch + "/retry", "{\"states\": [\"unknown\"]}").expect(200);
        assertThat(endings(batch)).containsExactly("succeeded after 2");
    }

    @Test
    void aCorrected202GetsANewKeyUnlessItWasOnceInDoubt() {
        pool.put("\"limit\": 1", "\"idempotent\": true");
        answerAsTheItemSays();
        String batch = pool.submit("[\"202\", \"500 202\"]");
        pool.outcome(batch);

        api.post(
                        batch + "/resolve",
                        "{\"indexes\": [0, 1], \"from\": \"succeeded\", \"state\": \"failed\", \"retry\": true}")
                .expect(200);

        pool.outcome(batch);
        String id = batch.substring("/batches/".length());
        assertThat(pool.backend.requests().stream()
                        .map(call -> call.header("Idempotency-Key").replace(id, "")))
                .containsExactlyInAnyOrder("-0", "-0-1", "-1", "-1", "-1");
    }

    @Test
    void onlyAFailedItemThatWasNeverInDoubtIsRetriedUnderANewKey() {
        pool.put("\"limit\": 1");
        answerAsTheItemSays();
        String batch = pool.submit("[\"402 429 402 200\", \"500 402 200\", \"500 200\"]");
        pool.outcome(batch);
        api.post(batch + "/resolve", "{\"indexes\": [1], \"state\": \"failed\"}")
                .expect(200);

        for (int round = 0; round < 2; round++) {
            api.post(batch + "/retry", "{\"states\": [\"failed\", \"unknown\"]}")
                    .expect(200);
            pool.outcome(batch);
        }

        assertThat(pool.states(batch)).containsOnly("succeeded");
        String id = batch.substring("/batches/".length());
        assertThat(pool.backend.requests().stream()
                        .map(call -> call.header("Idempotency-Key").replace(id, "")))
                .containsExactlyInAnyOrder("-0", "-0-1", "-0-1", "-0-3", "-1", "-1", "-1", "-2", "-2");
    }

    @Test
    void retryAfterShowsOnThePoolUntilAResumeOrADeleteClearsIt() {
        pool.put("\"limit\": 1");
        pool.backend.behave(call ->
                call.attempt() > 1 ? Response.OK : new Response(429, Map.of("Retry-After", "3600"), new byte[0]));
        String batch = pool.submit(1);
        eventually(() -> api.get(pool.path).json().hasNonNull("closedUntil"));

        assertThat(api.post(pool.path + "/resume").json().hasNonNull("closedUntil"))
                .isFalse();
        assertThat(endings(batch)).containsExactly("succeeded after 2");

        pool.submit(1);
        eventually(() -> api.get(pool.path).json().hasNonNull("closedUntil"));
        api.delete(pool.path + "?force=true").expect(204);
        pool.backend.behave(_ -> Response.OK);
        pool.put("\"limit\": 1");

        assertThat(endings(pool.submit(1))).containsExactly("succeeded after 1");
    }

    @Test
    void aGetAppliesNothingAndSoFails() {
        pool.put("\"limit\": 1", "\"method\": \"GET\"");
        pool.backend.behave(_ -> Response.status(500));

        assertThat(endings(pool.submit(1, "\"maxAttempts\": 2"))).containsExactly("failed after 2");
    }

    @Test
    void aPostThatIsReadAndHungUpOnArrivesOnceAndRestsItsSlot() {
        pool.put("\"limit\": 1", "\"cooldown\": \"5m\"");
        pool.backend.behave(call -> call.index() == 0 ? Response.HANG_UP : Response.OK);
        String batch = pool.submit(2);

        pool.awaitWaitingOn("cooldown");
        assertThat(pool.states(batch)).containsExactly("unknown", "queued");
        server.store().advanceClock(Duration.ofMinutes(5));

        assertThat(endings(batch)).containsExactly("unknown after 1", "succeeded after 1");
        assertThat(pool.indexesSent()).containsExactly(0, 1);
    }

    @Test
    void theTimeoutCoversATrickledBodyAndTheSlotRests() throws Exception {
        try (ServerSocket trickler = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            api.put(pool.path, """
                    {"limit": 1, "function": {"type": "http", "url": "http://127.0.0.1:%d/", "timeout": "1s",
                                              "cooldown": "5m"}}""".formatted(trickler.getLocalPort())).expect(201);
            String batch = pool.submit(2);
            try (Socket call = trickler.accept()) {
                call.getOutputStream().write("HTTP/1.1 200 OK\r\nContent-Length: 60000\r\n\r\n".getBytes(UTF_8));
                eventually(() -> !trickle(call));
            }

            pool.awaitWaitingOn("cooldown");
            assertThat(pool.states(batch)).containsExactly("unknown", "queued");
        }
    }

    private static boolean trickle(Socket call) {
        try {
            call.getOutputStream().write('x');
            return true;
        } catch (IOException hungUp) {
            return false;
        }
    }

    @Test
    void aBackendThatCannotBeReachedCostsNoAttempt() {
        int port = Scratch.freePort();
        api.put(pool.path, """
                {"limit": 2, "function": {"type": "http", "url": "http://127.0.0.1:%d/"}}""".formatted(port)).expect(201);
        String batch = pool.submit(4, "\"maxAttempts\": 1");

        pool.awaitWaitingOn("backend");
        Answer waiting = api.get(batch);
        assertThat(waiting.text("/lastError")).containsIgnoringCase("refused");
        assertThat(waiting.number("/counts/failed")).isZero();

        try (Backend _ = new Backend(port, _ -> Response.OK)) {
            assertThat(endings(batch)).hasSize(4).containsOnly("succeeded after 1");
        }
    }

    @Test
    void anOutageCostsAFewProbesAndThenTheFullCapIsBack() {
        pool.put("\"limit\": 8", "\"idempotent\": true");
        pool.backend.behave(_ -> Response.status(503));
        String batch = pool.submit(100_000);
        eventually(() -> api.get(pool.path).number("/effectiveLimit") == 1);
        int atFirst = pool.backend.requests().size();
        eventually(() -> pool.backend.requests().size() >= atFirst + 2);
        assertThat(pool.backend.requests()).hasSizeLessThan(8 + 30);

        pool.holdCalls().answer(20);

        pool.awaitOpen(8);
        JsonNode counts = api.get(batch).json().get("counts");
        assertThat(counts.get("failed").asInt() + counts.get("unknown").asInt()).isZero();
    }
}
