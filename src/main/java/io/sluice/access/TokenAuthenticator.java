package io.sluice.access;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import jakarta.servlet.http.HttpServletRequest;
import java.security.MessageDigest;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/** Admits the bearer of a configured token or of a JWT. */
final class TokenAuthenticator implements Authenticator {
    private static final String SCHEME = "Bearer ";

    private final List<StaticToken> tokens;
    private final @Nullable JwtVerifier jwts;

    /** A token of {@code sluice.tokens}. */
    @SuppressWarnings("ArrayRecordComponent") // Unlike a String, an array keeps the secret out of toString().
    record StaticToken(byte[] secret, Bearer bearer) {}

    TokenAuthenticator(List<StaticToken> tokens, @Nullable JwtVerifier jwts) {
        this.tokens = tokens;
        this.jwts = jwts;
    }

    @Override
    public Bearer identify(HttpServletRequest request) {
        String header = request.getHeader(HttpHeaders.AUTHORIZATION);
        if (header == null || !header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())) {
            throw Bearer.unauthorized("This needs a token. Send the header \"Authorization: Bearer <token>\".");
        }
        String presented = header.substring(SCHEME.length()).strip();
        byte[] bytes = presented.getBytes(ISO_8859_1);
        for (StaticToken token : tokens) {
            // The time this takes depends only on the length of what was presented, so it reveals no secret.
            if (MessageDigest.isEqual(bytes, token.secret())) {
                return token.bearer();
            }
        }
        if (jwts != null && JwtVerifier.looksLikeJwt(presented)) {
            return jwts.verify(presented);
        }
        throw Bearer.unauthorized("The token is not one that this server knows. Check it, or ask an admin for one.");
    }
}
