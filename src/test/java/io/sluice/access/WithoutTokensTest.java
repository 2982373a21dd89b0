package io.sluice.access;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WithoutTokensTest {
    private static final String INFO = "GET /actuator/info";

    private final int port = Server.shared(StoreKind.SQLITE).port();

    @ParameterizedTest
    @ValueSource(strings = {"localhost", "LOCALHOST:9", "127.0.0.1:8080", "[::1]:8080"})
    void aPageOfSluiceItselfIsServedUnderAnyLoopbackName(String host) {
        assertThat(Wire.send(port, INFO, "Host: " + host, "Origin: http://" + host)
                        .status())
                .isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"rebound.example", "localhost.example", "127.0.0.1.example", "0.0.0.0"})
    void aForeignHostIsRefusedEvenOnPublicPages(String host) {
        Wire.send(port, INFO, "Host: " + host).expectProblem(403, "forbidden", "Host", "sluice.tokens");
        Wire.send(port, "GET /actuator/health", "Host: " + host).expectProblem(403, "forbidden", "Host");
    }

    @ParameterizedTest
    @ValueSource(strings = {"https://other.example", "null", "http://localhost:3000", "http://localhost:8080.example"})
    void aForeignOriginIsRefused(String origin) {
        Wire.send(port, "POST /locks/from-a-page", "Host: localhost:8080", "Origin: " + origin)
                .expectProblem(403, "forbidden", "Origin");
    }

    @Test
    void aTokenSentAnywayDoesNoHarm() {
        Wire.send(port, INFO, "Authorization: Bearer whatever").expect(200);
    }
}
