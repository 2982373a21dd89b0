package io.sluice.bench;

import io.sluice.testing.Api;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** What tells operators of many pools: notifications, and the requests behind the console's pages. */
final class WideOperators {
    private static final int BATCHES_IN_EACH = 10;
    private static final int REFRESHES = 20;

    private WideOperators() {}

    static void manyPools(Trial trial) {
        Api api = trial.sluice().api();
        Nginx hook = trial.site().hook();
        Growth.compare(trial, 100, growth -> {
            List<SluicePool> pools = new ArrayList<>();
            while (pools.size() < growth.size()) {
                pools.add(trial.sluice().open(4, trial.site().nginx().url() + "{status}"));
            }
            long notified = hook.calls() + pools.size();
            growth.time("a failure in each, until notified", () -> {
                runInEach(trial, pools, 1, 422);
                hook.awaitCalls(notified);
            });
            runInEach(trial, pools, BATCHES_IN_EACH, 200);
            String pool = pools.getFirst().name();
            refresh(growth, "all pools", () -> GoWide.walk(api, "/pools?limit=1000", "pools"));
            refresh(growth, "one pool", () -> api.get("/pools/" + pool).expect(200));
            for (String query : List.of("limit=50", "state=failed", "state=running", "name=none")) {
                refresh(
                        growth,
                        "batches?" + query,
                        () -> api.get("/batches?" + query).expect(200));
            }
            pools.forEach(SluicePool::close);
        });
    }

    private static void runInEach(Trial trial, List<SluicePool> pools, int batches, int status) {
        trial.sluice().sendAll(batches * pools.size(), (wire, i) -> {
            String pool = pools.get(i % pools.size()).name();
            return wire.send("POST /batches?wait=5m", SluicePool.batch(pool, "", "{\"status\":" + status + "}"))
                    .thenApply(ended -> ended.expect(200));
        });
    }

    private static void refresh(Growth growth, String page, Runnable request) {
        growth.time(
                page + ", " + REFRESHES + " times",
                () -> IntStream.range(0, REFRESHES).forEach(_ -> request.run()));
    }
}
