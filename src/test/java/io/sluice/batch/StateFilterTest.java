package io.sluice.batch;

import static io.sluice.batch.Batches.CSV;
import static io.sluice.batch.Batches.NDJSON;
import static io.sluice.batch.Batches.http;
import static io.sluice.batch.callback.CallbacksTest.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Api;
import io.sluice.testing.Backend;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/** A page looks at 50,000 items at most, and following {@code next} still finds every match. */
class StateFilterTest {
    private static final int TOTAL = 100_010;

    @ParameterizedTest
    @EnumSource(StoreKind.class)
    void aPageOfRareItemsEndsEarlyAndTheNextGoesOn(StoreKind kind) {
        Api api = Server.shared(kind).api();
        try (Backend backend = new Backend()) {
            Batches batches = Batches.inNewPool(api, http(backend.url())).paused();
            String batch = batches.upload(NDJSON, "", "{\"a\":1}\n".repeat(TOTAL))
                    .expect(202)
                    .header("Location");
            assertThat(pages(api, batch, "succeeded")).containsExactly(List.of());

            api.post(batch + "/cancel").expect(200);
            api.post("/pools/" + batches.pool() + "/resume").expect(200);
            runOnly(api, batch, "[0, 1]");
            assertThat(pages(api, batch, "succeeded")).containsExactly(List.of(0, 1));

            runOnly(api, batch, "[49999, 50000, 100009]");
            assertThat(pages(api, batch, "succeeded"))
                    .containsExactly(List.of(0, 1, 49_999), List.of(50_000), List.of(100_009));
            assertThat(pages(api, batch, "queued,running")).containsExactly(List.of());
            assertThat(batches.export(batch + "/items?state=succeeded,failed", CSV))
                    .startsWith("a,sluice_state")
                    .hasLineCount(6);
            api.delete(batch).expect(204);
        }
    }

    private static void runOnly(Api api, String batch, String indexes) {
        api.post(batch + "/retry", "{\"states\": [\"cancelled\"], \"indexes\": " + indexes + "}")
                .expect(200);
        until(() -> api.get(batch).json().hasNonNull("finishedAt"));
    }

    private static List<List<Integer>> pages(Api api, String batch, String states) {
        List<List<Integer>> pages = new ArrayList<>();
        for (String after = ""; after != null; ) {
            JsonNode page = api.get(batch + "/items?state=" + states + after)
                    .expect(200)
                    .json();
            pages.add(page.get("items")
                    .valueStream()
                    .map(item -> item.get("index").asInt())
                    .toList());
            after = page.hasNonNull("next") ? "&after=" + page.get("next").asString() : null;
        }
        return pages;
    }
}
