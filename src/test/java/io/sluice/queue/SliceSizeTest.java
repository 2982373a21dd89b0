package io.sluice.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.store.Row;
import io.sluice.store.Store;
import io.sluice.testing.Backend.Response;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestPool;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SliceSizeTest {
    private static final int SMALL = 600;
    private static final int LARGE = 150;

    @ParameterizedTest
    @EnumSource(StoreKind.class)
    void aSliceTakesFewLargeRowsEvenAfterManySmallOnes(StoreKind kind) {
        Server server = Server.shared(kind);
        try (TestPool pool = new TestPool(server.api()).put("\"limit\": 16")) {
            String large = '"' + "x".repeat(65_000) + '"';
            pool.backend.behave(call -> Response.json(402, call.index() < SMALL ? "1" : large));
            String batch = pool.submit(SMALL + LARGE);
            assertThat(pool.outcome(batch).number("/counts/failed")).isEqualTo(SMALL + LARGE);
            pool.api.post(pool.path + "/pause").expect(200);
            String largeRows = "SELECT count(*) FROM items WHERE batch = %d AND position >= %d"
                    .formatted(
                            BatchId.parse(batch.substring("/batches/".length())).number(), SMALL);
            Store store = server.bean(Store.class);

            assertFallsInSmallSteps(
                    store,
                    largeRows + " AND stage = 4 AND stage <> 0 AND stage <> 3",
                    () -> pool.api.async(api -> api.post(batch + "/retry").expect(200)));
            pool.api.post(batch + "/cancel").expect(200);
            assertFallsInSmallSteps(
                    store,
                    largeRows,
                    () -> pool.api.async(api -> api.delete(batch).expect(204)));
        }
    }

    /** Each count asks for the next from the writer's thread, so that every transaction has one. */
    private static void assertFallsInSmallSteps(Store store, String query, Supplier<CompletableFuture<?>> work) {
        List<Integer> counts = new ArrayList<>(List.of(LARGE));
        CompletableFuture<Void> none = new CompletableFuture<>();
        count(store, query, counts, none);
        work.get().join();
        TestPool.eventually(none::isDone);
        for (int i = 1; i < counts.size(); i++) {
            assertThat(counts.get(i - 1) - counts.get(i)).isLessThanOrEqualTo(SliceSize.BYTES / 65_000 + 1);
        }
    }

    private static void count(Store store, String query, List<Integer> counts, CompletableFuture<Void> none) {
        var _ = store.writeInBackground(tx -> {
            int count = tx.list(query, Row::integer).getFirst();
            tx.afterCommit(() -> {
                counts.add(count);
                if (count == 0) {
                    none.complete(null);
                } else {
                    count(store, query, counts, none);
                }
            });
            return count;
        });
    }
}
