package io.sluice.access;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import io.sluice.testing.Backend;
import io.sluice.testing.Backend.Response;
import java.time.Instant;
import java.util.Map;

/** An OpenID provider on loopback. */
final class Issuer implements AutoCloseable {
    private final Backend server = new Backend();
    private final RSAKey key;

    Issuer() {
        try {
            key = new RSAKeyGenerator(2_048).keyID("key").generate();
        } catch (JOSEException e) {
            throw new AssertionError(e);
        }
        server.behave(request -> Response.json(
                200,
                request.target().equals("/keys")
                        ? new JWKSet(key).toString()
                        : "{\"issuer\": \"%1$s\", \"jwks_uri\": \"%1$s/keys\"}".formatted(server.url())));
    }

    String url() {
        return server.url();
    }

    String setting() {
        return "--spring.security.oauth2.resourceserver.jwt.issuer-uri=" + url();
    }

    /** A valid token for "ada", but for what {@code claims} replace. */
    String sign(Map<String, ?> claims) {
        return sign(null, claims);
    }

    /** The same with that {@code typ} in its header. A claim that is null is left out. */
    String sign(JOSEObjectType type, Map<String, ?> claims) {
        JWTClaimsSet.Builder all = new JWTClaimsSet.Builder()
                .issuer(url())
                .subject("ada")
                .audience("sluice")
                .claim("exp", Instant.now().getEpochSecond() + 3_600);
        claims.forEach(all::claim);
        SignedJWT jwt = new SignedJWT(
                new JWSHeader.Builder(JWSAlgorithm.RS256)
                        .keyID("key")
                        .type(type)
                        .build(),
                all.build());
        try {
            jwt.sign(new RSASSASigner(key));
        } catch (JOSEException e) {
            throw new AssertionError(e);
        }
        return jwt.serialize();
    }

    @Override
    public void close() {
        server.close();
    }
}
