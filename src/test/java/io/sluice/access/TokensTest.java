package io.sluice.access;

import static io.sluice.access.Guarded.ISSUER;
import static io.sluice.access.Guarded.SERVER;
import static io.sluice.access.Guarded.as;
import static io.sluice.access.Guarded.bearing;
import static io.sluice.access.Guarded.secret;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TokensTest {
    private static final String METRICS = "/actuator/prometheus";

    @Test
    void aRequestWithoutATokenIsToldWhatToSend() {
        Answer answer = SERVER.api().get(METRICS).expectProblem(401, "unauthorized", "Authorization: Bearer");
        assertThat(answer.header("WWW-Authenticate")).startsWith("Bearer");
    }

    @Test
    void onlyTheWholeSecretInTheHeaderIsAToken() {
        String secret = secret("root");
        for (String wrong : List.of("", secret.substring(1), secret + "0", secret + secret, "root", "a.b.c")) {
            bearing(wrong).get(METRICS).expectProblem(401, "unauthorized");
        }
        SERVER.api().with("Authorization", secret).get(METRICS).expect(401);
        SERVER.api().get(METRICS + "?access_token=" + secret).expect(401);
        SERVER.api().with("Authorization", "bearer " + secret).get(METRICS).expect(200);
    }

    @Test
    void noSessionOutlivesARequest() {
        assertThat(as("root").get(METRICS).expect(200).header("Set-Cookie")).isNull();
        SERVER.api().get(METRICS).expect(401);
    }

    @Test
    void tooLittleRightNamesTheScope() {
        as("locker").get(METRICS).expectProblem(403, "forbidden", "read or admin");
    }

    @Test
    void aTokenLimitedToSomePoolsCannotReadTheOthersInMetrics() {
        as("team").get(METRICS).expectProblem(403, "forbidden", "every pool");
        as("team").get("/actuator/metrics/sluice.pool.limit").expectProblem(403, "forbidden", "every pool");
    }

    @Test
    void withTokensAnyHostAndOriginWillDo() {
        String token = "Authorization: Bearer " + secret("reader");
        Wire.send(SERVER.port(), "GET " + METRICS, "Host: sluice.example", "Origin: https://app.example", token)
                .expect(200);
    }

    @Test
    void swaggerUiAndHealthNeedNoToken() {
        Api anyone = SERVER.api();
        assertThat(anyone.get("/swagger-ui.html").expect(302).header("Location"))
                .endsWith("/swagger-ui/index.html");
        assertThat(anyone.get("/swagger-ui/index.html").expect(200).header("X-Frame-Options"))
                .isEqualTo("DENY");
        anyone.get("/swagger-ui/swagger-initializer.js").expect(200);
        anyone.get("/v3/api-docs/swagger-config").expect(200);
        anyone.get("/actuator/health/liveness").expect(200);
        assertThat(anyone.get("/actuator/health").expect(200).json().has("components"))
                .isFalse();
    }

    @Test
    void theActuatorShowsOnlyHealthInfoAndMetrics() {
        assertThat(as("root").get("/actuator").json().get("_links").propertyNames())
                .filteredOn(name -> !name.contains("-"))
                .containsExactlyInAnyOrder("self", "health", "info", "metrics", "prometheus");
        for (String hidden : List.of("env", "configprops", "heapdump", "threaddump", "loggers")) {
            as("root").get("/actuator/" + hidden).expect(404);
        }
    }

    @Test
    void aJwtHasTheScopesInItsClaim() {
        bearing(ISSUER.sign(Map.of("scope", "openid read"))).get(METRICS).expect(200);
        bearing(ISSUER.sign(Map.of("scp", List.of("admin")))).get(METRICS).expect(200);
        bearing(ISSUER.sign(Map.of("scope", "locks"))).get(METRICS).expectProblem(403, "forbidden");
        bearing(ISSUER.sign(Map.of())).get(METRICS).expectProblem(403, "forbidden");
    }

    @Test
    void aJwtThatIsExpiredOrMeantForOthersIsRefused() {
        Map.of("exp", Instant.now().getEpochSecond() - 600, "iss", "https://other.example", "aud", "payroll")
                .forEach((claim, value) -> bearing(ISSUER.sign(Map.of("scope", "admin", claim, value)))
                        .get(METRICS)
                        .expectProblem(401, "unauthorized", claim));
    }

    @Test
    void aJwtMayBeTypedAsAnAccessTokenButNotAsAnotherKind() {
        Map<String, String> claims = Map.of("scope", "read");
        for (String type : List.of("JWT", "at+jwt", "application/at+jwt")) {
            bearing(ISSUER.sign(new JOSEObjectType(type), claims)).get(METRICS).expect(200);
        }
        bearing(ISSUER.sign(new JOSEObjectType("logout+jwt"), claims))
                .get(METRICS)
                .expectProblem(401, "unauthorized", "typ");
    }

    @Test
    void aJwtThatNeverExpiresIsRefused() {
        Map<String, String> claims = new HashMap<>(Map.of("scope", "read"));
        claims.put("exp", null);
        bearing(ISSUER.sign(claims)).get(METRICS).expectProblem(401, "unauthorized", "exp");
    }

    @Test
    void aJwtThatTheIssuerDidNotSignIsRefused() {
        try (Issuer other = new Issuer()) {
            bearing(other.sign(Map.of("scope", "admin", "iss", ISSUER.url())))
                    .get(METRICS)
                    .expectProblem(401, "unauthorized", "not signed");
        }
        JWTClaimsSet claims = new JWTClaimsSet.Builder()
                .issuer(ISSUER.url())
                .claim("scope", "admin")
                .build();
        bearing(new PlainJWT(claims).serialize()).get(METRICS).expectProblem(401, "unauthorized");
    }

    @Test
    void aMalformedLimitInAJwtDoesNotMeanAll() {
        for (Object limit : List.of("", 7, List.of(""), Map.of("a", "b"))) {
            for (String claim : List.of("pools", "lock_prefixes")) {
                bearing(ISSUER.sign(Map.of("scope", "read", claim, limit)))
                        .get(METRICS)
                        .expectProblem(401, "unauthorized", claim);
            }
        }
    }
}
