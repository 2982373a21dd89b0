package io.sluice.testing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.testing.Backend.Response;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** A pool of one test's own, in front of a backend of its own, driven through HTTP. */
public final class TestPool implements AutoCloseable {
    public final String name = "p" + UUID.randomUUID();
    public final String path = "/pools/" + name;
    public final Backend backend = new Backend();
    public final Api api;

    private final Semaphore answers = new Semaphore(0, true);

    public TestPool(Api api) {
        this.api = api;
    }

    /** Both arguments are JSON members. */
    public TestPool put(String settings, String... function) {
        String more = List.of(function).stream().map(member -> ", " + member).collect(joining());
        api.put(path, """
                {%s, "function": {"type": "http", "url": "%s/pay"%s}}""".formatted(settings, backend.url(), more)).expect(201);
        return this;
    }

    /** From now on the backend answers a call only when it is told to. */
    public TestPool holdCalls() {
        backend.behave(_ -> {
            answers.acquire();
            return Response.OK;
        });
        return this;
    }

    public void answer(int calls) {
        answers.release(calls);
    }

    public void answerAll() {
        answer(1_000_000);
    }

    public static String numbers(int count) {
        return IntStream.range(0, count).mapToObj(Integer::toString).collect(joining(",", "[", "]"));
    }

    public Answer offer(String items, String... members) {
        String more = List.of(members).stream().map(member -> ", " + member).collect(joining());
        return api.post("/batches", "{\"pool\": \"%s\", \"items\": %s%s}".formatted(name, items, more));
    }

    /** Returns the batch's path. */
    public String submit(String items, String... members) {
        Answer accepted = offer(items, members);
        assertThat(accepted.status()).as(accepted.body()).isIn(200, 202);
        return "/batches/" + accepted.text("/id");
    }

    public String submit(int items, String... members) {
        return submit(numbers(items), members);
    }

    /** The batch once it has ended or paused, having checked that its counts add up. */
    public Answer outcome(String batch) {
        Answer answer = api.get(batch + "?wait=60s").expect(200);
        assertThat(answer.json()
                        .get("counts")
                        .valueStream()
                        .mapToLong(JsonNode::asLong)
                        .sum())
                .isEqualTo(answer.number("/total"));
        return answer;
    }

    public List<JsonNode> items(String batch) {
        return api.get(batch + "/items?limit=1000")
                .expect(200)
                .json()
                .get("items")
                .valueStream()
                .toList();
    }

    public List<String> states(String batch) {
        return items(batch).stream().map(item -> item.get("state").asString()).toList();
    }

    public List<Integer> indexesSent() {
        return backend.requests().stream().map(Backend.Request::index).toList();
    }

    public void awaitOpen(int calls) {
        eventually(() -> backend.open() == calls);
    }

    public void awaitWaitingOn(String reason) {
        eventually(() -> api.get(path).json().path("waitingOn").asString("").equals(reason));
    }

    public static void eventually(Callable<Boolean> condition) {
        await().atMost(Duration.ofSeconds(60))
                .pollInterval(Duration.ofMillis(10))
                .until(condition);
    }

    @Override
    public void close() {
        api.delete(path + "?force=true");
        backend.close();
    }
}
