package io.sluice.pool;

import static io.sluice.pool.TestPool.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.Backend.Request;
import io.sluice.testing.Backend.Response;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CapTest extends PoolContract {
    @Test
    void batchesShareThePoolsLimitAndEachKeepsToItsOwnCap() {
        pool.put("\"limit\": 5").holdCalls();
        String narrow = pool.submit(20, "\"concurrency\": 2");
        pool.awaitOpen(2);
        pool.awaitWaitingOn("concurrency");
        String wide = pool.submit(20);
        pool.awaitOpen(5);
        pool.awaitWaitingOn("slots");

        assertThat(api.get(narrow).number("/counts/running")).isEqualTo(2);
        assertThat(api.get(wide).number("/concurrency")).isEqualTo(5);
        assertThat(api.get(pool.path).number("/queued")).isEqualTo(35);
        pool.answerAll();
        assertThat(pool.outcome(narrow).text("/state")).isEqualTo("succeeded");
        assertThat(pool.outcome(wide).text("/state")).isEqualTo("succeeded");
        assertThat(pool.backend.peak()).isEqualTo(5);
    }

    @Test
    void underALoweredLimitNothingStartsUntilThereIsRoom() {
        pool.put("\"limit\": 4").holdCalls();
        String batch = pool.submit(12);
        pool.awaitOpen(4);

        api.patch(pool.path, "{\"limit\": 2}").expect(200);
        pool.answerAll();

        pool.outcome(batch);
        assertThat(pool.backend.requests().subList(4, 12)).allMatch(call -> call.atOnce() <= 2);
    }

    @Test
    void raisingABatchsConcurrencyAppliesAtOnce() {
        pool.put("\"limit\": 9").holdCalls();
        String batch = pool.submit(12, "\"concurrency\": 1");
        pool.awaitOpen(1);

        assertThat(api.patch(batch, "{\"concurrency\": 6, \"priority\": 3}").number("/priority"))
                .isEqualTo(3);

        pool.awaitOpen(6);
    }

    @Test
    void retriesStayInsideBothTheCapAndTheRate() {
        pool.put("\"limit\": 4, \"rate\": \"20/s\"");
        pool.backend.behave(call -> call.attempt() <= 2 ? Response.status(429) : Response.OK);

        long before = System.nanoTime();
        assertThat(pool.outcome(pool.submit(6)).text("/state")).isEqualTo("succeeded");

        List<Request> calls = pool.backend.requests();
        assertThat(calls).hasSize(18).allMatch(call -> call.atOnce() <= 4);
        // A slow machine can make a call late, and so close to the next, but can make none early.
        for (int i = 0; i < calls.size(); i++) {
            assertThat(Duration.ofNanos(calls.get(i).nanos() - before)).isGreaterThan(Duration.ofMillis(50L * i));
        }
    }

    @Test
    void aSmallBatchIsNotStuckBehindALargeOne() {
        pool.put("\"limit\": 2").holdCalls();
        pool.submit(100_000);
        pool.awaitOpen(2);
        String small = pool.submit(5);

        pool.answer(16);

        eventually(() -> pool.backend.requests().size() == 18);
        assertThat(pool.backend.requests())
                .filteredOn(call -> small.endsWith(call.header("Sluice-Batch")))
                .hasSize(5);
    }

    @Test
    void aBatchWaitsForItsStartTime() {
        pool.put("\"limit\": 2");
        String batch = pool.submit(
                2,
                "\"startAt\": \"%s\"".formatted(server.store().clock().instant().plusSeconds(600)));
        pool.awaitWaitingOn("start-at");
        assertThat(pool.backend.requests()).isEmpty();

        server.store().advanceClock(Duration.ofMinutes(10));

        assertThat(pool.outcome(batch).text("/state")).isEqualTo("succeeded");
    }

    @Test
    void afterResetsTimeoutsAndCancelsACleanBatchGetsTheFullCap() {
        pool.put("\"limit\": 6", "\"timeout\": \"300ms\"", "\"cooldown\": \"200ms\"");
        Random random = new Random(4);
        pool.backend.behave(_ -> switch (random.nextInt(6)) {
            case 0 -> Response.HANG_UP;
            case 1 -> {
                Thread.sleep(350);
                yield Response.OK;
            }
            default -> Response.OK;
        });
        List<String> batches =
                IntStream.range(0, 4).mapToObj(_ -> pool.submit(10)).toList();
        eventually(() -> pool.backend.requests().size() > 10);
        api.post(batches.get(1) + "/cancel").expect(200);
        api.post(batches.get(3) + "/cancel").expect(200);
        for (String batch : batches) {
            Answer ended = pool.outcome(batch);
            assertThat(ended.number("/counts/queued") + ended.number("/counts/running"))
                    .isZero();
        }

        api.patch(pool.path, """
                {"function": {"type": "http", "url": "%s/clean"}}""".formatted(pool.backend.url())).expect(200);
        pool.backend.behave(_ -> Response.OK);
        pool.outcome(pool.submit(300));
        pool.holdCalls().submit(20);

        pool.awaitOpen(6);
    }
}
