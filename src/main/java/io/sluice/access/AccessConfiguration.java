package io.sluice.access;

import io.sluice.common.Origin;
import io.sluice.common.Problem;
import io.sluice.web.Problems;
import java.util.Set;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.web.WebEndpointProperties;
import org.springframework.boot.security.oauth2.server.resource.autoconfigure.OAuth2ResourceServerProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.security.oauth2.jwt.JwtDecoder;
import org.springframework.security.oauth2.jwt.JwtTimestampValidator;
import org.springframework.security.oauth2.jwt.JwtTypeValidator;
import org.springframework.security.oauth2.server.resource.authentication.JwtAuthenticationConverter;
import org.springframework.security.web.DefaultSecurityFilterChain;
import org.springframework.security.web.FilterChainProxy;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.firewall.StrictHttpFirewall;
import org.springframework.security.web.util.matcher.AnyRequestMatcher;

/**
 * Spring Security's firewall and one filter. The chain is put together by hand because every lock request passes it,
 * and {@code HttpSecurity} would add a dozen filters for sessions, cookies and login pages that Sluice does not have.
 */
@Configuration(proxyBeanMethods = false)
class AccessConfiguration {
    @Bean
    Authenticator authenticator(
            AccessSettings settings,
            Environment environment,
            ObjectProvider<JwtDecoder> decoders,
            ObjectProvider<JwtAuthenticationConverter> converters,
            OAuth2ResourceServerProperties resourceServer) {
        Set<Origin> targets = settings.allowedOrigins();
        var tokens = TokenSettings.read(environment, targets);
        JwtDecoder decoder = decoders.getIfAvailable();
        JwtAuthenticationConverter converter = converters.getIfAvailable(JwtAuthenticationConverter::new);
        JwtVerifier jwts =
                decoder == null ? null : new JwtVerifier(decoder, converter, resourceServer.getJwt(), targets);
        return jwts == null && tokens.isEmpty()
                ? new OpenAuthenticator(settings.open(), environment)
                : new TokenAuthenticator(tokens, jwts);
    }

    /** Takes the place of Spring's own, which refuses the type that RFC 9068 gives to access tokens. */
    @Bean
    JwtTypeValidator jwtTypes() {
        JwtTypeValidator types = new JwtTypeValidator("JWT", "at+jwt", "application/at+jwt");
        types.setAllowEmpty(true);
        return types;
    }

    /** Takes the place of Spring's own, which accepts a token that never expires. */
    @Bean
    JwtTimestampValidator jwtTimes() {
        JwtTimestampValidator times = new JwtTimestampValidator();
        times.setAllowEmptyExpiryClaim(false);
        return times;
    }

    @Bean
    SecurityFilterChain accessChain(Authenticator authenticator, WebEndpointProperties actuator, Problems problems) {
        return new DefaultSecurityFilterChain(
                AnyRequestMatcher.INSTANCE, new AccessFilter(authenticator, actuator.getBasePath(), problems));
    }

    /** Spring Boot puts the bean of this name in front of every port, a separate management port too. */
    @Bean
    FilterChainProxy springSecurityFilterChain(SecurityFilterChain chain, Problems problems) {
        FilterChainProxy proxy = new FilterChainProxy(chain);
        proxy.setFirewall(firewall());
        proxy.setRequestRejectedHandler((_, response, _) -> problems.write(
                Problem.badRequest("A path, and so a lock's key, must not contain a control character, \";\", \"\\\""
                        + " or \"%\", nor an empty, \".\" or \"..\" segment."),
                response));
        return proxy;
    }

    /**
     * Refuses only paths that no lock key could have. Anything else is left to the endpoints, whose errors are clearer.
     */
    private static StrictHttpFirewall firewall() {
        StrictHttpFirewall firewall = new StrictHttpFirewall();
        firewall.setAllowUrlEncodedSlash(true);
        firewall.setAllowUrlEncodedPeriod(true);
        firewall.setAllowUrlEncodedPercent(true);
        firewall.setAllowUrlEncodedLineSeparator(true);
        firewall.setAllowUrlEncodedParagraphSeparator(true);
        firewall.setUnsafeAllowAnyHttpMethod(true);
        firewall.setAllowedHeaderNames(_ -> true);
        firewall.setAllowedHeaderValues(_ -> true);
        firewall.setAllowedParameterNames(_ -> true);
        return firewall;
    }
}
