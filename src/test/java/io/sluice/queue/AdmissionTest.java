package io.sluice.queue;

import static io.sluice.testing.TestPool.eventually;
import static io.sluice.testing.TestPool.numbers;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.Backend.Request;
import io.sluice.testing.Backend.Response;
import io.sluice.testing.PoolContract;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AdmissionTest extends PoolContract {
    private static final String BLOCK = "\"whenFull\": \"block\"";

    @Test
    void aPoolOfThreeWithNoQueueAcceptsExactlyThreeOfTwoHundred() {
        pool.put("\"limit\": 3, \"queueCapacity\": 0").holdCalls();

        List<CompletableFuture<Answer>> offers = IntStream.range(0, 200)
                .mapToObj(_ -> api.async(_ -> pool.offer("[1]")))
                .toList();

        List<Answer> refused = offers.stream()
                .map(CompletableFuture::join)
                .filter(answer -> answer.status() != 202)
                .toList();
        assertThat(refused).hasSize(197).allSatisfy(answer -> {
            answer.expectProblem(429, "queue-full");
            assertThat(answer.header("Retry-After")).isNotNull();
        });
        pool.awaitOpen(3);
        assertThat(api.get("/batches?pool=" + pool.name).json().get("batches")).hasSize(3);
    }

    @Test
    void aBatchThatCouldNeverFitIsToldSo() {
        pool.put("\"limit\": 3, \"queueCapacity\": 2").holdCalls();

        pool.offer(numbers(6)).expectProblem(413, "too-large", "add up to 5");
        pool.offer(numbers(4), "\"whenFull\": \"reject\"").expectProblem(429, "pool-full");
        pool.offer(numbers(5)).expect(202);
    }

    @Test
    void aRetryMustFitTheQueueToo() {
        pool.put("\"limit\": 2, \"queueCapacity\": 0");
        pool.backend.behave(_ -> Response.status(400));
        String failed = pool.submit(2);
        pool.outcome(failed);
        pool.holdCalls().submit(1);

        api.post(failed + "/retry").expectProblem(429, "queue-full");
        api.post(failed + "/retry", "{\"indexes\": [1]}").expect(200);
    }

    @Test
    void aBlockedBatchTakesRoomAndNeverRunsOnceRefused() {
        pool.put("\"limit\": 1, \"queueCapacity\": 1").holdCalls();
        String first = pool.submit("[\"first\"]", BLOCK);

        pool.offer("[\"late\"]", BLOCK, "\"blockFor\": \"50ms\"").expectProblem(429, "pool-full");
        CompletableFuture<Answer> patient = api.async(_ -> pool.offer("[\"patient\"]", BLOCK));
        eventually(() -> api.get(pool.path).number("/queued") == 1);
        pool.offer("[\"no room\"]").expectProblem(429, "queue-full");
        assertThat(patient).isNotDone();
        pool.answer(1);

        assertThat(patient.join().expect(202).text("/state")).isEqualTo("running");
        pool.outcome(first);
        pool.awaitOpen(1);
        assertThat(pool.backend.requests()).extracting(Request::body).containsExactly("\"first\"", "\"patient\"");
    }

    @Test
    void blockedRequestsThatTimeOutOrLeaveAsSlotsFreeLoseNoSlot() throws IOException {
        pool.put("\"limit\": 2");
        pool.backend.behave(_ -> {
            Thread.sleep(10);
            return Response.OK;
        });
        Random random = new Random(7);
        List<CompletableFuture<Answer>> offers = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            String items = "[" + i + "]";
            String blockFor = "\"blockFor\": \"%dms\"".formatted(10 + random.nextInt(200));
            offers.add(api.async(_ -> pool.offer(items, BLOCK, blockFor)));
            if (i % 4 == 0) {
                offerAndLeave();
            }
        }
        List<Integer> statuses =
                offers.stream().map(offer -> offer.join().status()).toList();
        eventually(
                () -> api.get(pool.path).number("/queued") + api.get(pool.path).number("/running") == 0);

        assertThat(statuses).contains(429).isSubsetOf(200, 202, 429);
        assertThat(pool.backend.requests().stream().map(Request::body).filter(body -> !body.equals("-1")))
                .containsExactlyInAnyOrderElementsOf(IntStream.range(0, 200)
                        .filter(i -> statuses.get(i) != 429)
                        .mapToObj(Integer::toString)
                        .toList());
        pool.holdCalls().submit(5);
        pool.awaitOpen(2);
        assertThat(pool.backend.peak()).isEqualTo(2);
    }

    private void offerAndLeave() throws IOException {
        String body = "{\"pool\": \"%s\", \"items\": [-1], %s}".formatted(pool.name, BLOCK);
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
            socket.getOutputStream()
                    .write(("POST /batches HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
                                    + "Content-Length: " + body.length() + "\r\n\r\n" + body)
                            .getBytes(UTF_8));
        }
    }

    @Test
    void manyRepeatsOfOneLargeUploadAtOnceMakeOneBatch() {
        pool.put("\"limit\": 1");
        api.post(pool.path + "/pause");
        String body = "{\"pool\": \"%s\", \"items\": %s}".formatted(pool.name, numbers(5_000));

        List<CompletableFuture<Answer>> repeats = IntStream.range(0, 6)
                .mapToObj(_ -> api.with("Idempotency-Key", pool.name).async(keyed -> keyed.post("/batches", body)))
                .toList();

        assertThat(repeats.stream()
                        .map(repeat -> repeat.join().expect(202).text("/id"))
                        .distinct())
                .hasSize(1);
        assertThat(api.get(pool.path).number("/queued")).isEqualTo(5_000);
    }
}
