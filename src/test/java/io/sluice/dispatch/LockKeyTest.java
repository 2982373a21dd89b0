package io.sluice.dispatch;

import static io.sluice.testing.TestPool.eventually;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.Backend.Request;
import io.sluice.testing.Backend.Response;
import io.sluice.testing.PoolContract;
import java.time.Duration;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LockKeyTest extends PoolContract {
    private String submit(int items, IntFunction<String> key) {
        return pool.submit(
                IntStream.range(0, items)
                        .mapToObj(i -> "\"" + key.apply(i) + "\"")
                        .collect(joining(",", "[", "]")),
                "\"lockKey\": \"" + pool.name + "/{item}\"");
    }

    private String lock(String key) {
        return "/locks/" + pool.name + "/" + key;
    }

    @Test
    void itemsOfOneKeyGoInOrderRetriesIncludedUnderRisingFences() {
        pool.put("\"limit\": 8", "\"retryOn\": [408]");
        pool.backend.behave(call -> call.index() % 10 == 0 && call.attempt() == 1 ? Response.status(408) : Response.OK);

        assertThat(pool.outcome(submit(60, i -> "k" + i % 3)).text("/state")).isEqualTo("succeeded");

        assertThat(pool.backend.peak()).isLessThanOrEqualTo(3);
        for (List<Request> calls : pool.backend.requests().stream()
                .collect(groupingBy(Request::body))
                .values()) {
            assertThat(calls.stream().map(Request::index).toList()).hasSize(22).isSorted();
            assertThat(calls.stream()
                            .map(call -> Long.valueOf(call.header("Sluice-Fence")))
                            .toList())
                    .isSorted()
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void itemsOnAHeldKeyTakeNoSlotAndGoOnWhenItIsReleased() {
        pool.put("\"limit\": 1");
        Answer outsider = api.post(lock("hot"), "{\"ttl\": \"24h\"}").expect(201);
        String batch = submit(30_010, i -> i < 30_000 ? "hot" : "cold" + i);

        eventually(() -> api.get(batch).number("/counts/succeeded") == 10);
        pool.awaitWaitingOn("lock-key");
        pool.holdCalls();
        api.with("Lease-Id", outsider.text("/lease")).delete(lock("hot")).expect(204);

        pool.awaitOpen(1);
        Request first = pool.backend.requests().getLast();
        assertThat(first.index()).isZero();
        assertThat(Long.parseLong(first.header("Sluice-Fence"))).isGreaterThan(outsider.number("/fence"));
        api.post(lock("hot")).expectProblem(409, "lock-held");
    }

    @Test
    void manyBatchesOnOneKeyRunOneAtATime() {
        pool.put("\"limit\": 8").holdCalls();
        List<String> batches =
                IntStream.range(0, 30).mapToObj(_ -> submit(1, _ -> "account")).toList();
        pool.awaitWaitingOn("lock-key");

        pool.answerAll();

        batches.forEach(batch -> assertThat(pool.outcome(batch).text("/state")).isEqualTo("succeeded"));
        assertThat(pool.backend.peak()).isEqualTo(1);
        api.get(lock("account")).expect(404);
    }

    @Test
    void afterALostConnectionTheKeyStaysTakenForTheCooldown() {
        pool.put("\"limit\": 8", "\"cooldown\": \"5m\"");
        pool.backend.behave(call -> call.index() == 0 ? Response.HANG_UP : Response.OK);
        String batch = pool.submit(2, "\"lockKey\": \"" + pool.name + "/account\"", "\"ordered\": false");

        eventually(() -> api.get(batch).number("/counts/unknown") == 1);
        pool.awaitWaitingOn("lock-key");
        api.post(lock("account")).expectProblem(409, "lock-held");
        assertThat(pool.indexesSent()).containsExactly(0);
        server.store().advanceClock(Duration.ofMinutes(5));

        pool.outcome(batch);
        assertThat(pool.states(batch)).containsExactly("unknown", "succeeded");
    }

    @Test
    void retriedItemsKeepTheirOrder() {
        pool.put("\"limit\": 8");
        pool.backend.behave(call -> call.attempt() == 1 ? Response.status(400) : Response.OK);
        String batch = submit(12, _ -> "account");
        pool.outcome(batch);

        api.post(batch + "/retry").expect(200);

        assertThat(pool.outcome(batch).text("/state")).isEqualTo("succeeded");
        assertThat(pool.indexesSent().subList(12, 24)).isSorted();
    }
}
