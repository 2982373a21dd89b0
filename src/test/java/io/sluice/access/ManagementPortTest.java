package io.sluice.access;

import io.sluice.testing.Api;
import io.sluice.testing.Scratch;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A server with settings other than the usual: a separate management port, and JWTs in another shape. */
class ManagementPortTest {
    private static final String JWT = "--spring.security.oauth2.resourceserver.jwt.";
    private static final int PORT = Scratch.freePort();

    @AutoClose
    private static final Issuer ISSUER = new Issuer();

    @AutoClose
    private static final Server SERVER = new Server(
            new TestStore(StoreKind.SQLITE),
            ISSUER.setting(),
            JWT + "audiences=payments",
            JWT + "authorities-claim-name=roles",
            "--management.server.port=" + PORT,
            "--management.server.address=127.0.0.1");

    @Test
    void theManagementPortNeedsTheSameTokens() {
        Api management = new Api(PORT);
        String jwt = ISSUER.sign(Map.of("aud", "payments", "roles", "read"));
        management.get("/actuator/health/readiness").expect(200);
        management.get("/actuator/prometheus").expectProblem(401, "unauthorized");
        management
                .with("Authorization", "Bearer " + jwt)
                .get("/actuator/prometheus")
                .expect(200);
    }

    @Test
    void theConfiguredAudienceAndClaimReplaceTheUsualOnes() {
        Map.of(
                        Map.of("aud", "payments", "roles", "read"), 200,
                        Map.of("aud", "payments", "scope", "read"), 403,
                        Map.of("aud", "sluice", "roles", "read"), 401)
                .forEach((claims, status) -> SERVER.api()
                        .with("Authorization", "Bearer " + ISSUER.sign(claims))
                        .get("/locks")
                        .expect(status));
    }
}
