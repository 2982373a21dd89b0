package io.sluice.access;

import static io.sluice.access.Guarded.SERVER;
import static io.sluice.access.Guarded.as;
import static io.sluice.access.Guarded.secret;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import java.net.URLDecoder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PathsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "a%2Fb",
                "a%2fc",
                "v1.2/..x/.y",
                "a%2Eb",
                "%E6%94%AF%F0%9F%94%92",
                "a%20b:c@d",
                "a%E2%80%A8%E2%80%A9"
            })
    void theFirewallPassesEveryValidKey(String key) {
        assertThat(as("locker").post("/locks/" + key).expect(201).text("/key"))
                .isEqualTo(URLDecoder.decode(key, UTF_8));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a;b",
                "a%3Bb",
                "a%5Cb",
                "a\\b",
                "a%25b",
                "a%",
                "a%00b",
                "a%0Ab",
                "a%7Fb",
                "a//b",
                "a%2F%2Fb",
                "a/",
                "./a",
                "a/../b",
                "a/%2E%2E/b",
                "a%2F..%2Fb",
                "../../a"
            })
    void anInvalidKeyIsA400Problem(String key) {
        send("locker", "POST /locks/" + key).expectProblem(400, "invalid-request");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/locks/../pools",
                "/locks/%2e%2e/pools",
                "/locks/..%2Fpools",
                "/locks/..;/pools",
                "/locks%2F..%2Fpools",
                "/actuator/health/../../pools",
                "/actuator/health/%2E%2E/%2E%2E/pools",
                "/console/%2e%2e/pools",
                "/swagger-ui/%2e%2e/pools",
                "//pools",
                "/./pools",
                "/%70ools",
                "/pools;/locks",
                "/POOLS",
                "http://localhost/pools"
            })
    void noSpellingReachesPoolsUnderTheRuleOfAnotherPath(String path) {
        assertThat(send("locker", "GET " + path).status()).isIn(400, 403, 404);
        assertThat(Wire.send(SERVER.port(), "GET " + path).status()).isIn(400, 401, 404);
    }

    @ParameterizedTest
    @ValueSource(strings = {"other", "team", "team/../other", "team/%2E%2E/other", "team%2F..%2Fother", "Team/a"})
    void noSpellingLeadsOutOfALockPrefix(String key) {
        assertThat(send("team", "POST /locks/" + key).status()).isIn(400, 403);
    }

    @Test
    void anotherSpellingDoesNotOpenMetricsToALimitedToken() {
        send("team", "GET /actuator/%70rometheus").expectProblem(403, "forbidden");
    }

    private static Answer send(String token, String request) {
        return Wire.send(SERVER.port(), request, "Authorization: Bearer " + secret(token));
    }
}
