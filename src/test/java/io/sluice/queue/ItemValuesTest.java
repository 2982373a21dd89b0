package io.sluice.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.store.Row;
import io.sluice.store.Store;
import io.sluice.testing.Backend.Request;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestPool;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ItemValuesTest {
    @ParameterizedTest
    @EnumSource(StoreKind.class)
    void aLargeItemIsSentShownAndRemovedAsASmallOneIs(StoreKind kind) {
        Server server = Server.shared(kind);
        try (TestPool pool = new TestPool(server.api()).put("\"limit\": 1")) {
            String large = "x".repeat(5_000);
            String batch = pool.submit("[\"a\", \"" + large + "\"]");
            assertThat(pool.outcome(batch).number("/counts/succeeded")).isEqualTo(2);

            assertThat(pool.backend.requests()).extracting(Request::body).containsExactly("\"a\"", '"' + large + '"');
            assertThat(pool.api.get(batch + "/items").text("/items/1/item")).isEqualTo(large);

            long item = ItemIds.of(
                    BatchId.parse(batch.substring("/batches/".length())).number(), 1);
            assertThat(valuesKeptApart(server, item)).isOne();
            pool.api.delete(batch).expect(204);
            TestPool.eventually(() -> {
                server.bean(Sweeper.class).sweep();
                return valuesKeptApart(server, item) == 0;
            });
        }
    }

    private static int valuesKeptApart(Server server, long item) {
        return server.bean(Store.class)
                .read(sql -> sql.one("SELECT count(*) FROM large_items WHERE id = ?", Row::integer, item));
    }
}
