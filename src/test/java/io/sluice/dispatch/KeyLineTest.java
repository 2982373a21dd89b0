package io.sluice.dispatch;

import static io.sluice.testing.TestPool.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.store.Row;
import io.sluice.store.Store;
import io.sluice.testing.Answer;
import io.sluice.testing.Backend.Response;
import io.sluice.testing.PoolContract;
import io.sluice.testing.TestPool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** One line for a key: requests, and the items of every pool. Fences show the order in which the key was had. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class KeyLineTest extends PoolContract {
    private final String key = "line/" + UUID.randomUUID();
    private final String lock = "/locks/" + key;
    private final String onTheKey = "\"lockKey\": \"" + key + "\"";

    private TestPool other;

    @BeforeEach
    void openOtherPool() {
        other = new TestPool(api).put("\"limit\": 4");
    }

    @AfterEach
    void closeOtherPool() {
        other.close();
    }

    @Test
    void anotherPoolsItemGoesAfterTheCallUnderWay() {
        pool.put("\"limit\": 4").holdCalls();
        pool.submit(800, onTheKey);
        pool.awaitOpen(1);
        String single = lineUp(other);

        pool.answer(5);

        eventually(() -> pool.backend.requests().size() == 6);
        assertThat(api.get(single + "?wait=5s").text("/state")).isEqualTo("succeeded");
        assertThat(fences(other).getFirst())
                .isBetween(fences(pool).get(0), fences(pool).get(1));
    }

    @Test
    void requestsAndItemsGoInOrderOfArrival() {
        pool.put("\"limit\": 4");
        Answer holder = take();
        var first = lineUpRequest("exclusive");
        lineUp(pool);
        var third = lineUpRequest("exclusive");
        lineUp(other);
        lineUp(pool);
        var sixth = lineUpRequest("shared");

        release(holder);

        List<Long> requests = new ArrayList<>();
        for (var request : List.of(first, third, sixth)) {
            requests.add(request.join().expect(201).number("/fence"));
            release(request.join());
        }
        eventually(() -> fences(pool).size() + fences(other).size() == 3);
        assertThat(List.of(
                        requests.get(0),
                        fences(pool).get(0),
                        requests.get(1),
                        fences(other).get(0),
                        fences(pool).get(1),
                        requests.get(2)))
                .isSorted();
    }

    @Test
    void itemsThatArePausedCancelledOrDeletedKeepTheKeyFromNobody() {
        pool.put("\"limit\": 4");
        Answer holder = take();
        String paused = lineUp(pool);
        api.post(lineUp(pool) + "/cancel").expect(200);
        String deleted = lineUp(pool);
        String inPausedPool = lineUp(other);
        api.post(deleted + "/cancel").expect(200);
        api.delete(deleted).expect(204);
        api.post(paused + "/pause").expect(200);
        api.post(other.path + "/pause").expect(200);

        release(holder);

        release(take());
        api.post(paused + "/resume").expect(200);
        api.post(other.path + "/resume").expect(200);
        eventually(() -> hasSucceeded(paused) && hasSucceeded(inPausedPool));
    }

    @Test
    void anItemBehindAPausedOneOfItsPoolKeepsItsPlace() {
        pool.put("\"limit\": 4");
        Answer holder = take();
        String paused = lineUp(pool);
        lineUp(pool);
        var request = lineUpRequest("exclusive");
        api.post(paused + "/pause").expect(200);

        release(holder);

        long fence = request.join().expect(201).number("/fence");
        assertThat(fences(pool)).singleElement().matches(itemsFence -> itemsFence < fence);
    }

    @Test
    void anItemThatIsPausedStopsKeepingSharedRequestsOut() {
        pool.put("\"limit\": 4");
        api.post(lock, "{\"mode\": \"shared\", \"ttl\": \"24h\"}").expect(201);
        String batch = lineUp(pool);
        var reader = lineUpRequest("shared");

        api.post(batch + "/pause").expect(200);

        reader.join().expect(201);
    }

    @Test
    void aPoolWithNoFreeSlotIsPassedOverOnceHoweverManyOfItsItemsWait() {
        pool.put("\"limit\": 1", "\"timeout\": \"10m\"").holdCalls();
        Answer holder = take();
        List<String> batches =
                IntStream.range(0, 20).mapToObj(_ -> lineUp(pool)).toList();
        pool.submit(1);
        pool.awaitOpen(1);
        var request = lineUpRequest("exclusive");

        release(holder);
        passTheOffer();

        assertThat(api.post(lock).expect(409).text("/holders/0/owner")).isEqualTo("request");
        release(request.join());
        pool.answerAll();
        eventually(() -> batches.stream().allMatch(this::hasSucceeded));
    }

    @Test
    void anItemWhoseBackendIsClosedDoesNotHoldUpTheRestOfItsPool() {
        api.put(pool.path, "{\"limit\": 4}").expect(201);
        pool.backend.behave(_ -> new Response(429, Map.of("Retry-After", "3600"), new byte[0]));
        String closing = "\"function\": {\"type\": \"http\", \"url\": \"%s\"}".formatted(pool.backend.url());
        Answer holder = take();
        lineUp(pool, closing);
        String elsewhere = lineUp(pool, "\"function\": {\"type\": \"sleep\", \"duration\": \"1ms\"}");
        pool.submit(1, closing);
        eventually(() -> api.get(pool.path).number("/effectiveLimit") < 4);

        release(holder);
        passTheOffer();

        eventually(() -> hasSucceeded(elsewhere));
        take();
    }

    /** Left to chance, the slot and the key would never be free at the same moment. */
    @Test
    void anItemThatMissedItsTurnGoesThoughItsPoolAndItsKeyAreAlwaysBusy() {
        pool.put("\"limit\": 1", "\"timeout\": \"10m\"").holdCalls();
        Answer holder = take();
        String batch = lineUp(pool);
        pool.submit(1_000);
        pool.awaitOpen(1);
        var request = lineUpRequest("exclusive");

        // Each round, the key comes free while the slot is busy, and the slot while the key is held.
        for (int round = 0; round < 5 && fences(pool).isEmpty(); round++) {
            release(holder);
            passTheOffer();
            holder = request.join().expect(201);
            request = lineUpRequest("exclusive");
            int calls = pool.backend.requests().size();
            pool.answer(1);
            eventually(() -> pool.backend.requests().size() > calls || isWaitingOnTheKey());
            if (isWaitingOnTheKey()) {
                release(holder);
                eventually(() -> pool.backend.requests().size() > calls);
                if (fences(pool).isEmpty()) {
                    holder = request.join().expect(201);
                    request = lineUpRequest("exclusive");
                }
            }
        }

        assertThat(pool.backend.requests().getLast().header("Sluice-Batch")).isEqualTo(idOf(batch));
        pool.answer(1);
        request.join().expect(201);
    }

    @Test
    void aSlotIsNotKeptForLongWhileTheKeyStaysHeld() {
        pool.put("\"limit\": 1", "\"timeout\": \"10m\"").holdCalls();
        Answer holder = take();
        lineUp(pool);
        String rest = pool.submit(5);
        pool.awaitOpen(1);
        var request = lineUpRequest("exclusive");
        release(holder);
        passTheOffer();
        request.join().expect(201);

        pool.answerAll();
        pool.awaitWaitingOn("lock-key");
        server.store().advanceClock(Duration.ofSeconds(1));

        eventually(() -> hasSucceeded(rest));
    }

    private boolean isWaitingOnTheKey() {
        Answer state = api.get(pool.path);
        return state.number("/running") == 0
                && state.json().path("waitingOn").asString("").equals("lock-key");
    }

    /** Submits one item, and returns its batch once it waits for the key. */
    private String lineUp(TestPool in, String... members) {
        long before = itemsWaiting();
        List<String> all = new ArrayList<>(List.of(members));
        all.add(onTheKey);
        String batch = in.submit(1, all.toArray(String[]::new));
        eventually(() -> itemsWaiting() > before);
        return batch;
    }

    private long itemsWaiting() {
        return server.bean(Store.class)
                .read(sql -> sql.list("SELECT count(*) FROM key_waits WHERE lock_key = ?", Row::number, key))
                .getFirst();
    }

    private CompletableFuture<Answer> lineUpRequest(String mode) {
        long before = api.get(lock).number("/waiting");
        String body = """
                {"wait": "1m", "ttl": "24h", "owner": "request", "mode": "%s"}""".formatted(mode);
        CompletableFuture<Answer> answer = api.async(_ -> api.post(lock, body));
        eventually(() -> answer.isDone() || api.get(lock).number("/waiting") > before);
        assertThat(answer).isNotDone();
        return answer;
    }

    private void passTheOffer() {
        server.store().advanceClock(Duration.ofSeconds(1));
    }

    private Answer take() {
        return api.post(lock, "{\"ttl\": \"24h\"}").expect(201);
    }

    private void release(Answer grant) {
        api.with("Lease-Id", grant.text("/lease")).delete(lock).expect(204);
    }

    private boolean hasSucceeded(String batch) {
        return api.get(batch).text("/state").equals("succeeded");
    }

    private static String idOf(String batch) {
        return batch.substring("/batches/".length());
    }

    private static List<Long> fences(TestPool of) {
        return of.backend.requests().stream()
                .filter(call -> call.header("Sluice-Fence") != null)
                .map(call -> Long.valueOf(call.header("Sluice-Fence")))
                .toList();
    }
}
