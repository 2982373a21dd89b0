package io.sluice.pool;

import static io.sluice.testing.TestPool.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.Backend.Response;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestPool;
import io.sluice.testing.TestStore;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** One key's line across two replicas, each of which runs one of two pools and has requests waiting. */
class ReplicaKeyLineTest {
    private static final int ITEMS = 20;

    private final Map<Long, String> holdersByFence = new ConcurrentSkipListMap<>();
    private final AtomicInteger inside = new AtomicInteger();
    private final AtomicBoolean overlapped = new AtomicBoolean();
    private volatile boolean batchesEnded;

    @Test
    void itemsAndRequestsTakeTurnsThoughTheLineIsNeverEmpty() {
        TestStore store = new TestStore(StoreKind.POSTGRES);
        try (Server first = new Server(store);
                Server second = new Server(store);
                TestPool one = new TestPool(first.api()).put("\"limit\": 4");
                TestPool other = new TestPool(second.api()).put("\"limit\": 4")) {
            List<CompletableFuture<Void>> clients = Stream.of(first, first, second, second)
                    .map(server -> server.api().<Void>async(this::takeTurns))
                    .toList();
            try {
                eventually(() -> !holdersByFence.isEmpty());
                List<String> batches = Stream.of(one, other).map(this::submit).toList();
                batches.forEach(
                        batch -> assertThat(one.outcome(batch).text("/state")).isEqualTo("succeeded"));
            } finally {
                batchesEnded = true;
            }
            clients.forEach(CompletableFuture::join);
        }

        assertThat(overlapped).isFalse();
        assertThat(String.join("", holdersByFence.values()))
                .as("the holders in order, i for an item and r for a request")
                .matches("r+(i{1,%d}r+)+".formatted(ITEMS / 2));
    }

    private String submit(TestPool pool) {
        pool.backend.behave(call -> {
            use(pool.api, Long.parseLong(call.header("Sluice-Fence")), "i");
            return Response.OK;
        });
        return pool.submit(ITEMS, "\"lockKey\": \"hot\"");
    }

    private Void takeTurns(Api api) {
        while (!batchesEnded) {
            Answer grant = api.post("/locks/hot", "{\"wait\": \"1m\", \"ttl\": \"1h\"}")
                    .expect(201);
            use(api, grant.number("/fence"), "r");
            api.with("Lease-Id", grant.text("/lease")).delete("/locks/hot").expect(204);
        }
        return null;
    }

    private void use(Api api, long fence, String holder) {
        boolean alone = inside.incrementAndGet() == 1;
        if (!alone || api.get("/locks/hot").number("/holders/0/fence") != fence) {
            overlapped.set(true);
        }
        holdersByFence.put(fence, holder);
        inside.decrementAndGet();
    }
}
