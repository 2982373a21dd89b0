package io.sluice.dispatch;

import static io.sluice.testing.TestPool.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.Backend;
import io.sluice.testing.Backend.Request;
import io.sluice.testing.Backend.Response;
import io.sluice.testing.Bank;
import io.sluice.testing.Bank.Fate;
import io.sluice.testing.PoolContract;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

class ConfirmTest extends PoolContract {
    private static final String RULES = """
            "successWhen": {"path": "/status", "in": ["SETTLED"]}, "failedWhen": {"path": "/status", "in": ["REJECTED"]}""";
    private static final String BY_REFERENCE = "/payouts/{reference}";
    private static final String SOON = "\"every\": \"10ms\", \"notFoundAfter\": \"20ms\"";

    /** Each item lists the fates of its attempts. */
    private final Bank bank = new Bank(call -> Fate.valueOf(JsonMapper.shared()
            .readTree(call.body())
            .at("/fates/" + (call.attempt() - 1))
            .asString("SETTLED")));

    private String function(String path, String settings) {
        return """
                "cooldown": "10ms", "failedWhen": {"path": "/status", "in": ["REJECTED"]},
                "confirm": {"url": "%s", %s, %s}""".formatted(path.startsWith("/") ? pool.backend.url() + path : path, RULES, settings);
    }

    private void put(String path, String settings) {
        pool.put("\"limit\": 4", function(path, settings));
        pool.backend.behave(bank);
    }

    private void patch(String origin, String function) {
        api.patch(
                        pool.path,
                        "{\"function\": {\"type\": \"http\", \"url\": \"%s/pay\", %s}}".formatted(origin, function))
                .expect(200);
    }

    private static String items(String... fates) {
        return IntStream.range(0, fates.length)
                .mapToObj(i ->
                        "{\"reference\": \"P%d\", \"fates\": [\"%s\"]}".formatted(i, fates[i].replace(" ", "\", \"")))
                .collect(joining(",", "[", "]"));
    }

    private List<String> endings(String batch) {
        pool.outcome(batch);
        return pool.items(batch).stream()
                .map(item -> item.get("state").asString() + " after " + item.get("attempts"))
                .toList();
    }

    private List<Request> requests(String method) {
        return pool.backend.requests().stream()
                .filter(request -> request.method().equals(method))
                .toList();
    }

    private void awaitConfirming(String batch, int items) {
        eventually(() -> api.get(batch).number("/counts/confirming") == items);
    }

    @Test
    void everyDoubtIsSettledByAsking() {
        put(BY_REFERENCE, SOON);

        String batch = pool.submit(
                items(
                        "SETTLED",
                        "ANSWER_LOST",
                        "REQUEST_LOST",
                        "SETTLED_LATER",
                        "REJECTED_LATER",
                        "REQUEST_LOST REQUEST_LOST"),
                "\"maxAttempts\": 2");

        assertThat(endings(batch))
                .containsExactly(
                        "succeeded after 1",
                        "succeeded after 1",
                        "succeeded after 2",
                        "succeeded after 1",
                        "failed after 1",
                        "failed after 2");
        assertThat(bank.payments()).isEqualTo(Map.of("P0", 1, "P1", 1, "P2", 1, "P3", 1));
        assertThat(pool.items(batch).get(4).at("/output/status").asString()).isEqualTo("REJECTED");
        assertThat(pool.items(batch).get(1).get("error").isNull()).isTrue();
        assertThat(api.get(pool.path).number("/confirming")).isZero();
    }

    @Test
    void aMistypedUrlNeverCausesARepeatAndCanBeMended() {
        put("/payout/{reference}", SOON);
        String batch = pool.submit(items("SETTLED", "ANSWER_LOST", "REQUEST_LOST"));

        eventually(() -> requests("GET").stream()
                        .filter(ask -> ask.target().endsWith("P0"))
                        .count()
                >= 6);
        assertThat(requests("POST")).hasSize(3);
        assertThat(pool.states(batch)).containsExactly("succeeded", "confirming", "confirming");
        assertThat(api.get(batch).text("/lastError")).contains("confirm.url");

        patch(pool.backend.url(), function(BY_REFERENCE, SOON));
        assertThat(endings(batch)).containsExactly("succeeded after 1", "succeeded after 1", "succeeded after 2");
        assertThat(bank.payments().values()).containsOnly(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 302, 403, 404, 500, 503})
    void anInquiryThatFailsDecidesNothing(int status) {
        put(BY_REFERENCE, SOON + ", \"giveUpAfter\": \"150ms\"");
        pool.backend.behave(call ->
                call.method().equals("GET") ? Response.json(status, "{\"status\": \"REJECTED\"}") : bank.answer(call));

        String batch = pool.submit(items("SETTLED", "ANSWER_LOST"));

        assertThat(endings(batch)).containsExactly("succeeded after 1", "unknown after 1");
        assertThat(pool.items(batch).get(1).get("error").asString()).contains("giveUpAfter");
    }

    @Test
    void a404FromAGatewayThatComesBackIsNotBelieved() {
        put(BY_REFERENCE, "\"every\": \"50ms\", \"notFoundAfter\": \"1ms\"");
        AtomicInteger inquiries = new AtomicInteger();
        pool.backend.behave(call -> call.method().equals("GET") && inquiries.incrementAndGet() == 1
                ? Response.status(404)
                : bank.answer(call));

        assertThat(endings(pool.submit(items("SETTLED", "ANSWER_LOST"), "\"concurrency\": 1")))
                .containsOnly("succeeded after 1");
        assertThat(requests("GET"))
                .extracting(Request::target)
                .containsExactly("/payouts/P1", "/payouts/P0", "/payouts/P1");
    }

    @Test
    void aPaymentThatTheBackendHasHeardOfIsNeverSentAgain() {
        put(BY_REFERENCE, SOON + ", \"giveUpAfter\": \"250ms\"");
        AtomicBoolean shown = new AtomicBoolean();
        pool.backend.behave(call -> switch (call.target()) {
            case "/payouts/P1" -> Response.status(404);
            case "/payouts/P2" ->
                shown.getAndSet(true) ? Response.status(404) : Response.json(200, "{\"status\": \"PENDING\"}");
            default -> bank.answer(call);
        });

        assertThat(endings(pool.submit(items("SETTLED", "SETTLED_LATER", "ANSWER_LOST"))))
                .containsExactly("succeeded after 1", "unknown after 1", "unknown after 1");
    }

    @Test
    void a404CountsOnlyOnceSomePaymentOfThePoolHasSucceeded() {
        put(BY_REFERENCE, SOON);
        String lost = pool.submit(items("REQUEST_LOST"));
        eventually(() -> pool.items(lost).getFirst().get("error").asString("").contains("none has succeeded"));
        assertThat(requests("POST")).hasSize(1);

        pool.submit("[{\"reference\": \"other\"}]");

        assertThat(endings(lost)).containsExactly("succeeded after 2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"INV/2030/1", "P-REFERENCE-THAT-THE-BANK-CUTS", "p1"})
    void a404CountsOnlyOnceAReferenceLikeItHasBeenFound(String reference) {
        put(BY_REFERENCE, SOON + ", \"giveUpAfter\": \"150ms\"");
        pool.backend.behave(call ->
                call.target().matches("/payouts/(.*%2F.*|.{20,}|p1)") ? Response.status(404) : bank.answer(call));

        String batch = pool.submit(items("SETTLED", "ANSWER_LOST").replace("P1", reference));

        assertThat(endings(batch)).containsExactly("succeeded after 1", "unknown after 1");
    }

    @Test
    void a404DecidesNothingBeforeNotFoundAfter() {
        put(BY_REFERENCE, "\"every\": \"10ms\", \"notFoundAfter\": \"1h\"");
        String batch = pool.submit(items("SETTLED", "REQUEST_LOST"));
        eventually(() -> requests("GET").size() >= 4);
        assertThat(requests("POST")).hasSize(2);

        server.store().advanceClock(Duration.ofHours(1));

        assertThat(endings(batch)).containsExactly("succeeded after 1", "succeeded after 2");
    }

    @Test
    void anOldRejectionIsNotTakenForTheRetrys() {
        put(BY_REFERENCE, SOON);
        String batch = pool.submit(items("REJECTED REQUEST_LOST", "REJECTED_LATER ANSWER_LOST"));
        assertThat(endings(batch)).containsOnly("failed after 1");

        api.post(batch + "/retry").expect(200);

        assertThat(endings(batch)).containsExactly("unknown after 2", "succeeded after 2");
        assertThat(requests("POST"))
                .extracting(call -> call.header("Idempotency-Key"))
                .hasSize(4)
                .doesNotHaveDuplicates();
    }

    @Test
    void anInquiryByLocationBelievesAFailureAndNeedsItsAnswer() {
        put("{answer:Location}", SOON);
        pool.backend.behave(call -> {
            Response answer = bank.answer(call);
            return answer.status() == 202
                    ? new Response(202, Map.of("Location", "/payouts/P" + call.index()), answer.body())
                    : answer;
        });
        String batch = pool.submit(items("REJECTED REJECTED_LATER", "ANSWER_LOST", "SETTLED_LATER"));
        assertThat(endings(batch)).containsExactly("failed after 1", "unknown after 1", "succeeded after 1");
        assertThat(pool.items(batch).get(2).get("headers").toString()).contains("/payouts/P2");

        api.post(batch + "/retry").expect(200);

        assertThat(endings(batch).getFirst()).isEqualTo("failed after 2");
    }

    @Test
    void anIdempotentCallIsRepeatedBeforeItIsAskedAbout() {
        pool.put("\"limit\": 1", "\"idempotent\": true", function(BY_REFERENCE, SOON));
        pool.backend.behave(bank);

        assertThat(endings(pool.submit(items("REQUEST_LOST ANSWER_LOST"), "\"maxAttempts\": 2")))
                .containsExactly("succeeded after 2");
        assertThat(pool.backend.requests()).extracting(Request::method).containsExactly("POST", "POST", "GET");
    }

    @Test
    void aConfirmingItemHoldsBackItsKeyAndCanBeResolvedButNotRetried() {
        put(BY_REFERENCE, "\"every\": \"1h\"");
        String batch = pool.submit(items("ANSWER_LOST", "SETTLED"), "\"lockKey\": \"" + pool.name + "\"");
        pool.awaitWaitingOn("confirming");

        api.post(batch + "/retry", "{\"states\": [\"confirming\"]}").expect(400);
        Answer retried = api.post(batch + "/retry", "{\"states\": [\"unknown\", \"failed\"], \"indexes\": [0]}");
        assertThat(retried.text("/state")).isEqualTo("running");
        assertThat(pool.states(batch)).containsExactly("confirming", "queued");
        assertThat(api.get(batch + "/items?state=confirming").json().get("items"))
                .hasSize(1);
        assertThat(api.with("Accept", "text/csv").get(batch + "/items").body()).contains("confirming");
        api.post(batch + "/resolve", "{\"indexes\": [0], \"state\": \"succeeded\"}")
                .expect(200);

        assertThat(endings(batch)).containsOnly("succeeded after 1");
    }

    @Test
    void anInquiryUnderWayKeepsItsSlotButCannotUndoAResolution() {
        pool.put("\"limit\": 1", function(BY_REFERENCE, SOON));
        CountDownLatch resolved = new CountDownLatch(1);
        pool.backend.behave(call -> {
            if (call.method().equals("GET")) {
                resolved.await();
            }
            return bank.answer(call);
        });
        String batch = pool.submit(items("ANSWER_LOST"));
        eventually(() -> requests("GET").size() == 1);
        assertThat(pool.states(batch)).containsExactly("confirming");

        api.post(batch + "/resolve", "{\"indexes\": [0], \"state\": \"failed\"}")
                .expect(200);
        String next = pool.submit("[{\"reference\": \"next\"}]");
        pool.awaitWaitingOn("slots");
        resolved.countDown();

        assertThat(endings(next)).containsExactly("succeeded after 1");
        assertThat(pool.states(batch)).containsExactly("failed");
        assertThat(pool.backend.peak()).isEqualTo(1);
    }

    @Test
    void aCancelMakesItUnknown() {
        put(BY_REFERENCE, "\"every\": \"1h\"");
        String batch = pool.submit(items("ANSWER_LOST", "REJECTED"));
        eventually(() -> pool.states(batch).equals(List.of("confirming", "failed")));

        assertThat(api.post(batch + "/cancel").number("/counts/unknown")).isEqualTo(1);
        api.post(batch + "/retry").expect(200);

        assertThat(endings(batch)).containsExactly("unknown after 1", "succeeded after 2");
    }

    @Test
    void anotherBackendIsNotAskedAboutIt() {
        put(BY_REFERENCE, "\"every\": \"1m\"");
        String batch = pool.submit(items("ANSWER_LOST"));
        awaitConfirming(batch, 1);
        try (Backend other = new Backend()) {
            patch(other.url(), function(other.url() + BY_REFERENCE, SOON));
            server.store().advanceClock(Duration.ofMinutes(1));

            assertThat(endings(batch)).containsExactly("unknown after 1");
            assertThat(other.requests()).isEmpty();
        }
    }

    @Test
    void aPaymentMadeUnderOtherCredentialsDoesNotVouchForIt() {
        put(BY_REFERENCE, "\"every\": \"1m\"");
        String batch = pool.submit(items("ANSWER_LOST"));
        awaitConfirming(batch, 1);
        patch(
                pool.backend.url(),
                "\"headers\": {\"Tenant\": \"b\"}, " + function(BY_REFERENCE, SOON + ", \"giveUpAfter\": \"1m\""));
        pool.backend.behave(new Bank(_ -> Fate.SETTLED));
        pool.outcome(pool.submit("[{\"reference\": \"P9\"}]"));

        server.store().advanceClock(Duration.ofMinutes(1));

        assertThat(endings(batch)).containsExactly("unknown after 1");
    }

    @ParameterizedTest
    @CsvSource({
        "409, ANSWER_LOST, succeeded",
        "400, ANSWER_LOST, succeeded",
        "400, REQUEST_LOST, failed",
        "409, REQUEST_LOST, unknown"
    })
    void aRefusalOfTheRepeatIsAskedAboutToo(int status, String fate, String state) {
        put(BY_REFERENCE, SOON + (state.equals("unknown") ? ", \"giveUpAfter\": \"1s\"" : ""));
        AtomicBoolean repeated = new AtomicBoolean();
        pool.backend.behave(call -> {
            if (call.method().equals("POST") && call.attempt() > 1) {
                repeated.set(true);
                return Response.status(status);
            }
            return call.target().endsWith("P1") && !repeated.get() ? Response.status(404) : bank.answer(call);
        });

        assertThat(endings(pool.submit(items("SETTLED", fate), "\"concurrency\": 1"))
                        .getLast())
                .isEqualTo(state + " after 2");
    }

    @Test
    void aRejectionThatAskedForARetryMayBeStaleToo() {
        put(BY_REFERENCE, SOON);
        pool.backend.behave(call -> {
            Response answer = bank.answer(call);
            return call.method().equals("POST") && call.attempt() == 1
                    ? new Response(429, Map.of(), answer.body())
                    : answer;
        });

        assertThat(endings(pool.submit(items("REJECTED REQUEST_LOST")))).containsExactly("unknown after 2");
    }

    @Test
    void failedWhenOverrulesARuleOfStatuses() {
        pool.put(
                "\"limit\": 1",
                function(BY_REFERENCE, SOON)
                        .replace("{\"path\": \"/status\", \"in\": [\"SETTLED\"]}", "{\"status\": [200]}"));
        pool.backend.behave(call -> Response.json(
                call.method().equals("POST") ? 500 : 200,
                call.target().endsWith("P0") ? "{\"status\": \"REJECTED\"}" : "{}"));

        assertThat(endings(pool.submit(items("", "")))).containsExactly("failed after 1", "succeeded after 1");
    }

    @Test
    void aRefusalWhoseBodySaysPaidAndARedirectToSignInAreInDoubt() {
        pool.put(
                "\"limit\": 1",
                "\"successWhen\": {\"path\": \"/status\", \"in\": [\"SETTLED\"]}",
                function("{answer:Location}", SOON));
        pool.backend.behave(call -> call.index() == 0
                ? Response.json(409, "{\"status\": \"SETTLED\"}")
                : new Response(302, Map.of("Location", "/sign-in"), new byte[0]));

        String batch = pool.submit(items("", ""));

        assertThat(endings(batch)).containsOnly("unknown after 1");
        assertThat(pool.items(batch).getLast().get("error").asString()).contains("302", "cannot be asked");
    }

    @Test
    void anInquiryThatNamesNoPaymentOrMakesOneIsRefused() {
        api.put(pool.path, """
                {"limit": 1, "function": {"type": "http", "url": "%s/pay", %s}}""".formatted(pool.backend.url(), function("/payouts/P0", SOON)))
                .expectProblem(400, "invalid-request", "function.confirm.url", "name the payment");

        put("/pay", "\"method\": \"POST\", \"body\": {\"b\": \"{b}\", \"a\": \"{a}\"}");
        pool.offer("[{\"a\": 1, \"b\": 2}]").expectProblem(400, "invalid-request", "would repeat the call");
    }

    @Test
    void aBackendThatAnswersPendingToAllIsNotTakenForBroken() {
        pool.put(
                "\"limit\": 4",
                "\"successWhen\": {\"path\": \"/status\", \"in\": [\"SETTLED\"]}",
                function(BY_REFERENCE, "\"every\": \"1h\""));
        pool.backend.behave(_ -> Response.json(200, "{\"status\": \"PENDING\"}"));

        String batch = pool.submit(items(Collections.nCopies(80, "SETTLED").toArray(String[]::new)));

        awaitConfirming(batch, 80);
        assertThat(api.get(pool.path).number("/effectiveLimit")).isEqualTo(4);
    }
}
