package io.sluice.dispatch;

import static io.sluice.testing.TestPool.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.Backend.Request;
import io.sluice.testing.Backend.Response;
import io.sluice.testing.PoolContract;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
        answerOneByOne(40, narrow, wide);
        assertThat(pool.outcome(narrow).text("/state")).isEqualTo("succeeded");
        assertThat(pool.outcome(wide).text("/state")).isEqualTo("succeeded");
        assertThat(pool.backend.peak()).isEqualTo(5);
    }

    /** Quick calls make the pool claim ahead of need, and then only the dispatcher holds the cap. */
    @ParameterizedTest
    @CsvSource({"3, 9, 2", "9, 3, 1"})
    void claimsMadeAheadKeepToTheCapWhenTheBackendTurnsSlow(int limit, int concurrency, int count) {
        pool.put("\"limit\": " + limit).holdCalls();
        String[] batches = IntStream.range(0, count)
                .mapToObj(_ -> pool.submit(70 / count, "\"concurrency\": " + concurrency))
                .toArray(String[]::new);
        pool.answer(60);
        eventually(() -> succeeded(batches) == 60 && pool.backend.open() >= 3);

        answerOneByOne(10, batches);

        assertThat(pool.backend.peak()).isEqualTo(3);
    }

    @Test
    void underALoweredLimitNothingStartsUntilThereIsRoom() {
        pool.put("\"limit\": 4").holdCalls();
        String batch = pool.submit(12);
        pool.awaitOpen(4);

        api.patch(pool.path, "{\"limit\": 2}").expect(200);
        answerOneByOne(12, batch);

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
        pool.put("\"limit\": 4, \"rate\": \"20/s\"", "\"retryOn\": [423]");
        Semaphore answers = new Semaphore(0, true);
        pool.backend.behave(call -> {
            answers.acquire();
            return call.attempt() <= 2 ? Response.status(423) : Response.OK;
        });

        long before = System.nanoTime();
        String batch = pool.submit(6);
        for (int call = 0; call < 18; call++) {
            int sent = call + 1;
            // A call is answered only when no other could start, so that one too many would be seen beside it.
            eventually(() -> {
                long unfinished = 6 - api.get(batch).number("/counts/succeeded");
                return pool.backend.requests().size() - sent + 1 >= Math.min(4, unfinished);
            });
            answers.release();
        }
        assertThat(pool.outcome(batch).text("/state")).isEqualTo("succeeded");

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

    /**
     * Answers each call only after the last answer is recorded. The commit that records it also makes the next claims,
     * so a call too many meets the others still open.
     */
    private void answerOneByOne(int calls, String... batches) {
        for (int call = 0; call < calls; call++) {
            long before = succeeded(batches);
            pool.answer(1);
            eventually(() -> succeeded(batches) > before);
        }
    }

    private long succeeded(String... batches) {
        return Stream.of(batches)
                .mapToLong(batch -> api.get(batch).number("/counts/succeeded"))
                .sum();
    }
}
