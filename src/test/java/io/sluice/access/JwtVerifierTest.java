package io.sluice.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.common.Problem;
import io.sluice.testing.Backend;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.springframework.boot.security.oauth2.server.resource.autoconfigure.OAuth2ResourceServerProperties;
import org.springframework.security.oauth2.jwt.JwtDecoder;
import org.springframework.security.oauth2.jwt.JwtDecoders;
import org.springframework.security.oauth2.jwt.JwtTimestampValidator;
import org.springframework.security.oauth2.jwt.NimbusJwtDecoder;
import org.springframework.security.oauth2.jwt.SupplierJwtDecoder;
import org.springframework.security.oauth2.server.resource.authentication.JwtAuthenticationConverter;

class JwtVerifierTest {
    @Test
    void aRememberedVerdictEndsWithItsToken() {
        NimbusJwtDecoder decoder = JwtDecoders.fromIssuerLocation(Guarded.ISSUER.url());
        JwtTimestampValidator timestamps = new JwtTimestampValidator(Duration.ZERO);
        decoder.setJwtValidator(timestamps);
        JwtVerifier jwts = jwts(decoder);
        String token = Guarded.ISSUER.sign(Map.of("exp", Instant.now().getEpochSecond() - 1));

        timestamps.setClock(Clock.offset(Clock.systemUTC(), Duration.ofHours(-1)));
        assertThat(jwts.verify(token).caller().name()).isEqualTo("jwt:ada");
        timestamps.setClock(Clock.systemUTC());
        assertThatThrownBy(() -> jwts.verify(token)).hasMessageContaining("expired");
    }

    @Test
    void anIssuerThatIsDownIsNotTheCallersFault() {
        try (Backend down = new Backend(_ -> Backend.Response.status(503))) {
            for (JwtDecoder decoder : List.<JwtDecoder>of(
                    new SupplierJwtDecoder(() -> JwtDecoders.fromIssuerLocation(down.url())),
                    NimbusJwtDecoder.withJwkSetUri(down.url()).build())) {
                assertThatThrownBy(() -> jwts(decoder).verify(Guarded.ISSUER.sign(Map.of())))
                        .isInstanceOfSatisfying(
                                Problem.class,
                                problem -> assertThat(problem.code()).isEqualTo("issuer-unavailable"));
            }
        }
    }

    private static JwtVerifier jwts(JwtDecoder decoder) {
        return new JwtVerifier(
                decoder, new JwtAuthenticationConverter(), new OAuth2ResourceServerProperties.Jwt(), Set.of());
    }
}
