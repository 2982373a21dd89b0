package io.sluice.dispatch;

import static io.sluice.testing.TestPool.eventually;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.Backend.Request;
import io.sluice.testing.Backend.Response;
import io.sluice.testing.JarServer;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestPool;
import io.sluice.testing.TestStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/** Kills the real process again and again, and judges by the backend's own record. */
class CrashIT {
    private static final int ITEMS = 600;
    private static final int CAP = 6;

    @ParameterizedTest
    @EnumSource(StoreKind.class)
    void thePromisesSurviveRepeatedKills(StoreKind kind) {
        TestStore store = new TestStore(kind);
        int kills = kind == StoreKind.SQLITE ? 4 : 2;
        try (JarServer server = JarServer.start(store);
                TestPool payments = slowPool(server.api(), false);
                TestPool lookups = slowPool(server.api(), true)) {
            Api api = server.api();
            String paying = payments.submit(ITEMS);
            String looking = lookups.submit(ITEMS);
            List<Answer> grants = new ArrayList<>();

            for (int kill = 0; kill < kills; kill++) {
                int seen = payments.backend.requests().size();
                eventually(() -> payments.backend.requests().size() > seen + 40);
                grants.add(api.post("/locks/crash/" + kill, "{\"ttl\": \"1h\"}").expect(201));
                server.killAndRestart();
            }

            checkAgainstTheBackend(payments, paying, 1, 2 * CAP * kills);
            checkAgainstTheBackend(lookups, looking, 5, 0);
            for (Answer grant : grants) {
                assertThat(api.get("/locks/" + grant.text("/key")).number("/holders/0/fence"))
                        .isEqualTo(grant.number("/fence"));
            }
        }
    }

    /** Some calls are quick, some are refused at first, and some outlast the process that made them. */
    private static TestPool slowPool(Api api, boolean idempotent) {
        TestPool pool = new TestPool(api)
                .put(
                        "\"limit\": " + CAP,
                        "\"timeout\": \"3s\"",
                        "\"cooldown\": \"2s\"",
                        "\"retryOn\": [408]",
                        "\"idempotent\": " + idempotent);
        pool.backend.behave(call -> {
            Thread.sleep(Duration.ofMillis(call.index() % 50 == 30 ? 1_500 : 20));
            return isRefused(call) ? Response.status(408) : Response.OK;
        });
        return pool;
    }

    private static boolean isRefused(Request call) {
        return call.index() % 7 == 0 && call.attempt() == 1;
    }

    private static void checkAgainstTheBackend(TestPool pool, String batch, int mostApplied, int mostUnknown) {
        Answer ended = pool.outcome(batch);
        assertThat(ended.number("/counts/succeeded") + ended.number("/counts/unknown"))
                .as(ended.body())
                .isEqualTo(ITEMS);
        assertThat(ended.number("/counts/unknown")).isLessThanOrEqualTo(mostUnknown);
        assertThat(pool.backend.peak()).isEqualTo(CAP);

        Map<Integer, List<Request>> applied = pool.backend.requests().stream()
                .filter(call -> !isRefused(call))
                .collect(groupingBy(Request::index));
        for (JsonNode item : pool.items(batch)) {
            int least = item.get("state").asString().equals("succeeded") ? 1 : 0;
            assertThat(applied.getOrDefault(item.get("index").asInt(), List.of()))
                    .as("%s", item)
                    .hasSizeBetween(least, mostApplied);
        }
    }
}
