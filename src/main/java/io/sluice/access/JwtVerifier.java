package io.sluice.access;

import io.sluice.common.ErrorCode;
import io.sluice.common.Origin;
import io.sluice.common.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.security.oauth2.server.resource.autoconfigure.OAuth2ResourceServerProperties;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.oauth2.core.OAuth2Error;
import org.springframework.security.oauth2.jwt.BadJwtException;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.jwt.JwtDecoder;
import org.springframework.security.oauth2.jwt.JwtDecoderInitializationException;
import org.springframework.security.oauth2.jwt.JwtException;
import org.springframework.security.oauth2.jwt.JwtValidationException;
import org.springframework.security.oauth2.server.resource.authentication.JwtAuthenticationConverter;
import org.springframework.util.ConcurrentLruCache;

/** Verifies JWTs as Spring's resource-server settings say, and reads the rights in their claims. */
final class JwtVerifier {
    private static final Logger log = LoggerFactory.getLogger(JwtVerifier.class);
    private static final String DEFAULT_AUDIENCE = "sluice";

    /**
     * Checking a signature costs as much as granting a lock, so a JWT that has passed is not checked again for this
     * long.
     */
    private static final Duration REMEMBERED = Duration.ofSeconds(10);

    private final ConcurrentLruCache<String, Verified> cache = new ConcurrentLruCache<>(1_024, this::verifyAfresh);
    private final JwtDecoder decoder;
    private final JwtAuthenticationConverter converter;
    private final OAuth2ResourceServerProperties.Jwt settings;
    private final Set<Origin> allowedTargets;

    private record Verified(Bearer bearer, Instant until) {}

    JwtVerifier(
            JwtDecoder decoder,
            JwtAuthenticationConverter converter,
            OAuth2ResourceServerProperties.Jwt settings,
            Set<Origin> allowedTargets) {
        this.decoder = decoder;
        this.converter = converter;
        this.settings = settings;
        this.allowedTargets = allowedTargets;
    }

    static boolean looksLikeJwt(String token) {
        return token.indexOf('.') < token.lastIndexOf('.');
    }

    Bearer verify(String token) {
        Verified verified = cache.get(token);
        if (Instant.now().isAfter(verified.until())) {
            cache.remove(token);
            verified = cache.get(token);
        }
        return verified.bearer();
    }

    private Verified verifyAfresh(String token) {
        Jwt jwt = decode(token);
        requireAudience(jwt);
        Authentication user = converter.convert(jwt);
        Bearer bearer = Bearer.of(
                "jwt:" + String.valueOf(user.getName()).replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", "?"),
                scopes(user),
                limit(jwt, "pools"),
                limit(jwt, "lock_prefixes"),
                allowedTargets);
        Instant until = Instant.now().plus(REMEMBERED);
        Instant expiry = jwt.getExpiresAt();
        return new Verified(bearer, expiry != null && expiry.isBefore(until) ? expiry : until);
    }

    private Jwt decode(String token) {
        try {
            return decoder.decode(token);
        } catch (JwtValidationException e) {
            throw refusal(
                    e.getErrors().stream().map(OAuth2Error::getDescription).collect(Collectors.joining("; ")));
        } catch (BadJwtException e) {
            throw refusal("it is malformed, or not signed by this server's issuer");
        } catch (JwtException | JwtDecoderInitializationException e) {
            log.warn("Cannot get the keys of the JWT issuer: {}", String.valueOf(e.getCause()));
            throw new Problem(
                    ErrorCode.ISSUER_UNAVAILABLE,
                    "The keys of the token's issuer cannot be fetched. Try again shortly.");
        }
    }

    /** Spring checks the audience only if one is set, which would make another service's admin an admin here. */
    private void requireAudience(Jwt jwt) {
        List<String> audience = jwt.getAudience();
        if (settings.getAudiences().isEmpty() && audience != null && !audience.contains(DEFAULT_AUDIENCE)) {
            throw refusal(
                    "its aud must include \"%s\", unless spring.security.oauth2.resourceserver.jwt.audiences is set"
                            .formatted(DEFAULT_AUDIENCE));
        }
    }

    private Set<Scope> scopes(Authentication user) {
        String prefix = Objects.requireNonNullElse(settings.getAuthorityPrefix(), "SCOPE_");
        Set<String> authorities = AuthorityUtils.authorityListToSet(user.getAuthorities());
        Set<Scope> scopes = EnumSet.allOf(Scope.class);
        scopes.removeIf(scope -> !authorities.contains(prefix + scope));
        return scopes;
    }

    private static @Nullable List<String> limit(Jwt jwt, String claim) {
        if (!jwt.hasClaim(claim)) {
            return null;
        }
        Object value = jwt.getClaims().get(claim);
        if (value instanceof List<?> values
                && values.stream().allMatch(entry -> entry instanceof String text && !text.isBlank())) {
            return values.stream().map(String.class::cast).toList();
        }
        throw refusal("its claim \"%s\" must be an array of strings, none of them empty".formatted(claim));
    }

    private static Problem refusal(String reason) {
        return Bearer.unauthorized("The JWT is refused: " + reason + ".");
    }
}
