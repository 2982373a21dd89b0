package io.sluice.access;

import static io.sluice.access.Guarded.BANK_KEY;
import static io.sluice.access.Guarded.ISSUER;
import static io.sluice.access.Guarded.as;
import static io.sluice.access.Guarded.bearing;
import static io.sluice.access.Guarded.secret;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.Backend;
import io.sluice.testing.Backend.Response;
import io.sluice.testing.Scratch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.slf4j.Logger;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** Plants secrets, each with "planted" in it, and looks for them wherever another person can. */
@ExtendWith(OutputCaptureExtension.class)
class SecretsTest {
    private static final String LEASE = "planted-lease-0123456789";

    private final LoggingSystem logging = Guarded.SERVER.bean(LoggingSystem.class);
    private final Api root = as("root");
    private final List<Answer> seen = new ArrayList<>();

    @BeforeEach
    void logEverything() {
        logging.setLogLevel(Logger.ROOT_LOGGER_NAME, LogLevel.INFO);
        logging.setLogLevel("io.sluice", LogLevel.TRACE);
    }

    @AfterEach
    void logLittle() {
        logging.setLogLevel(Logger.ROOT_LOGGER_NAME, LogLevel.WARN);
        logging.setLogLevel("io.sluice", null);
    }

    @Test
    void noSecretShowsInAnswersLogsOrMetrics(CapturedOutput log) {
        String jwt = ISSUER.sign(Map.of("scope", "admin"));
        try (Backend echo =
                new Backend(call -> Response.json(400, "\"" + call.headers().values() + "\""))) {
            plantInLocks(bearing(jwt));
            plantInPool("echoed", echo.url());
            plantInPool("unreachable", "http://127.0.0.1:" + Scratch.freePort());
            plantInUrls(echo.url().replace("//", "//me:planted-password@"));
            seen.add(bearing("planted-wrong-token").get("/locks").expect(401));
            seen.add(root.delete("/pools/echoed?access_token=planted-in-query").expect(400));

            assertThat(echo.requests().getFirst().header("X-Key")).isEqualTo(BANK_KEY);
            for (String path : List.of("/locks", "/pools", "/batches", "/actuator/prometheus", "/actuator/info")) {
                seen.add(as("reader").get(path).expect(200));
            }
            root.delete("/pools/unreachable?force=true").expect(204);
        }

        String[] secrets = {"planted", secret("root"), secret("reader"), jwt.substring(jwt.lastIndexOf('.'))};
        assertThat(seen).allSatisfy(answer -> assertThat(answer.toString()).doesNotContain(secrets));
        assertThat(log.getAll()).contains("/pools/echoed").doesNotContain(secrets);
    }

    @Test
    void adminActionsAreLoggedWithTheTokensName(CapturedOutput log) {
        root.put("/pools/audited", "{\"limit\": 1}").expect(201);
        as("batcher").delete("/pools/audited").expect(403);
        as("locker").post("/locks/audited", "{\"owner\": \"cron\"}").expect(201);
        bearing(ISSUER.sign(Map.of("scope", "admin", "sub", "ada\nforged")))
                .delete("/locks/audited?force=true")
                .expect(204);

        await().untilAsserted(() -> assertThat(log.getAll())
                .contains(
                        "root from 127.0.0.1: PUT /pools/audited answered 201",
                        "batcher from 127.0.0.1: DELETE /pools/audited answered 403",
                        "jwt:ada?forged from 127.0.0.1: DELETE /locks/audited?force=true answered 204")
                .containsPattern("force=true answered 204 .*ended fence \\d+ of cron")
                .containsOnlyOnce("jwt:ada")
                .doesNotContain("POST /locks"));
    }

    @Test
    void aBatchIsLoggedOnlyIfItNeededAnAdmin(CapturedOutput log) {
        String batch = "{\"items\": [1], \"function\": {\"type\": \"http\", \"url\": \"%s\", \"headers\": {%s}}}";
        String allowed = Guarded.ALLOWED.url();
        root.post("/batches?dryRun=true", batch.formatted(allowed, "")).expect(200);
        root.post("/batches?dryRun=true", batch.formatted("http://my_bank:8000/pay?key=planted", ""))
                .expect(200);
        root.post("/batches", batch.formatted(allowed, "\"Key\": \"{secret:bank}\""));

        await().untilAsserted(() -> assertThat(log.getAll())
                .contains("root from 127.0.0.1: POST /batches answered 200 [calls to http://my_bank:8000]")
                .containsPattern("POST /batches answered 20. /batches/\\S+ \\[\\{secret:")
                .doesNotContain("POST /batches answered 200" + System.lineSeparator(), "planted"));
    }

    private void plantInLocks(Api holder) {
        holder.post("/locks/secret", "{\"owner\": \"ada\", \"lease\": \"%s\"}".formatted(LEASE))
                .expect(201);
        seen.add(as("locker").post("/locks/secret", "{\"owner\": \"ada\"}").expect(409));
        seen.add(as("locker").with("Lease-Id", "another-lease-0123456789").delete("/locks/secret"));
        seen.add(root.get("/locks/secret").expect(200));
        seen.add(root.get("/locks").expect(200));
        seen.add(root.delete("/locks/secret?force=true").expect(204));
    }

    private void plantInPool(String pool, String url) {
        seen.add(root.put("/pools/" + pool, """
                        {"limit": 1, "function": {"type": "http", "url": "%s",
                         "headers": {"Authorization": "Bearer planted-header", "X-Key": "{secret:bank}"}}}""".formatted(url)).expect(201));
        String items = "{\"pool\": \"%s\", \"items\": [1]}".formatted(pool);
        seen.add(root.post("/batches?dryRun=true", items).expect(200));
        String batch = "/batches/" + root.post("/batches", items).text("/id");
        await().until(() -> root.get(batch).json().hasNonNull("lastError")
                || root.get(batch).json().hasNonNull("finishedAt"));
        seen.add(root.get(batch).expect(200));
        for (String type : List.of("application/json", "application/x-ndjson", "text/csv")) {
            seen.add(as("reader").with("Accept", type).get(batch + "/items").expect(200));
        }
    }

    /** Whether such a URL is refused or used, its password must not come back. */
    private void plantInUrls(String url) {
        String function = "\"function\": {\"type\": \"http\", \"url\": \"%s\"}".formatted(url);
        seen.add(root.put("/pools/with-password", "{\"limit\": 1, " + function + "}"));
        seen.add(root.post("/batches?wait=1m", "{\"items\": [1], " + function + "}"));
        seen.add(root.post("/batches?dryRun=true", "{\"items\": [1], " + function + "}"));
        seen.add(root.post(
                "/batches?wait=1m", "{\"pool\": \"echoed\", \"items\": [1], \"callbackUrl\": \"%s\"}".formatted(url)));
    }
}
