package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Api;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.JsonNode;

/** The other features, each at two sizes, to show up any that grows faster than its work. */
final class GoWide {
    static final String BY_ACCOUNT = "\"lockKey\":\"account/{account}\",";

    private static final String TEMPLATES = """
            "headers":{"Reference":"payment-{id}"},"body":{"to":"{account}","amount":"{number:amount}"},""";

    private GoWide() {}

    static void templates(Trial trial) {
        Growth.compare(trial, 5_000, growth -> {
            String url = trial.site().nginx().url() + "pay/{account}";
            try (SluicePool pool = new SluicePool(trial.sluice(), Headline.CLIENTS, url, TEMPLATES)) {
                timeCalls(trial, growth, "submit and run", () -> pool.runBatch(growth.size()));
            }
        });
    }

    static void lockKeys(Trial trial) {
        Growth.compare(trial, 2_000, growth -> {
            int size = growth.size();
            try (SluicePool pool = poolToNginx(trial)) {
                timeCalls(trial, growth, "a key each", () -> pool.run(BY_ACCOUNT, size, Items::plain));
                timeCalls(
                        trial, growth, "20 keys", () -> pool.run(BY_ACCOUNT, size, id -> Items.onAccount(id, id % 20)));
            }
        });
    }

    static void largeItems(Trial trial) {
        Growth.compare(trial, 50, growth -> {
            try (SluicePool pool = poolToNginx(trial)) {
                timeCalls(trial, growth, "submit and run", () -> pool.run("", growth.size(), Items::large));
            }
        });
    }

    static void pools(Trial trial) {
        Api api = trial.sluice().api();
        Growth.compare(trial, 100, growth -> {
            growth.time("create", () -> createPools(trial, growth.size()));
            timeCalls(trial, growth, "a batch in each", () -> useEachPool(trial, growth.size()));
            growth.time("scrape", () -> scrape(api));
            growth.time(
                    "delete",
                    () -> trial.sluice()
                            .sendAll(
                                    growth.size(),
                                    (wire, pool) -> wire.send("DELETE /pools/many-" + pool, "")
                                            .thenApply(deleted -> deleted.expect(204))));
        });
    }

    static void createPools(Trial trial, int count) {
        String settings = SluicePool.settings(4, trial.site().nginx().url(), "");
        trial.sluice()
                .sendAll(
                        count,
                        (wire, pool) -> wire.send("PUT /pools/many-" + pool, settings)
                                .thenApply(created -> created.expect(201)));
    }

    static void useEachPool(Trial trial, int count) {
        trial.sluice().sendAll(count, (wire, pool) -> SluicePool.runOne(wire, "many-" + pool, pool));
    }

    static void waitingBatches(Trial trial) {
        Api api = trial.sluice().api();
        Growth.compare(trial, 10_000, growth -> {
            try (SluicePool pool = poolToNginx(trial)) {
                pool.pause();
                growth.time("submit", () -> pool.submitEach(growth.size(), _ -> "", 1));
                growth.time("scrape", () -> scrape(api));
                String list = "/batches?pool=" + pool.name() + "&";
                timeLastPage(growth, api, list, "batches");
                timeCalls(trial, growth, "run", () -> {
                    pool.resume();
                    pool.awaitIdle();
                });
                assertThat(api.get(list + "state=failed").json().required("batches"))
                        .isEmpty();
            }
        });
    }

    /** The backend answers none until all have arrived. */
    static void callsAtOnce(Trial trial) {
        Growth.compare(trial, 1_000, growth -> {
            int calls = Math.min(growth.size(), 10_000);
            CompletableFuture<Integer> allHere = new CompletableFuture<>();
            try (MeteredBackend backend = new MeteredBackend(atOnce -> {
                        if (atOnce == calls) {
                            allHere.complete(200);
                        }
                        return allHere;
                    });
                    SluicePool pool = trial.sluice().open(calls, backend.url())) {
                growth.time("submit and run", () -> pool.runBatch(growth.size()));
            }
        });
    }

    /** Walks the whole list, which must be as long as the work is large, and then times its last page alone. */
    static void timeLastPage(Growth growth, Api api, String list, String plural) {
        Listing listing = growth.timed("list all pages", () -> walk(api, list + "limit=1000", plural));
        assertThat(listing.entries()).as("%s listed", plural).isEqualTo(growth.size());
        growth.time("last page", () -> api.get(listing.lastPage()).expect(200));
    }

    record Listing(int entries, String lastPage) {}

    /** Follows a list from its first page, whose path must have a query, to its last. */
    static Listing walk(Api api, String firstPage, String plural) {
        int entries = 0;
        String path = firstPage;
        while (true) {
            JsonNode page = api.get(path).expect(200).json();
            entries += page.required(plural).size();
            if (!page.hasNonNull("next")) {
                return new Listing(entries, path);
            }
            path = firstPage + "&after=" + page.get("next").asString();
        }
    }

    private static SluicePool poolToNginx(Trial trial) {
        return trial.sluice().open(Headline.CLIENTS, trial.site().nginx().url());
    }

    private static void timeCalls(Trial trial, Growth growth, String step, Runnable work) {
        trial.site().nginx().expectCalls(growth.size(), () -> growth.time(step, work));
    }

    private static void scrape(Api api) {
        assertThat(api.get("/actuator/prometheus").expect(200).body()).contains("sluice_pool_queued");
    }
}
