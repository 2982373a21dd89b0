package io.sluice.function.http;

import io.sluice.common.Text;
import io.sluice.function.http.client.Unsendable;
import io.sluice.function.template.HeaderTemplate;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.converter.FormHttpMessageConverter;
import org.springframework.security.oauth2.client.endpoint.OAuth2ClientCredentialsGrantRequest;
import org.springframework.security.oauth2.client.endpoint.RestClientClientCredentialsTokenResponseClient;
import org.springframework.security.oauth2.client.registration.ClientRegistration;
import org.springframework.security.oauth2.core.OAuth2AccessToken;
import org.springframework.security.oauth2.core.endpoint.DefaultMapOAuth2AccessTokenResponseConverter;
import org.springframework.security.oauth2.core.endpoint.OAuth2ParameterNames;
import org.springframework.security.oauth2.core.http.converter.OAuth2AccessTokenResponseHttpMessageConverter;
import org.springframework.web.client.ResourceAccessException;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestClientResponseException;

/** Fetches a token by the client credentials grant, through the function's SSL bundle if it has one. */
record TokenEndpoint(ClientRegistration registration, Supplier<@Nullable SslBundle> bundle)
        implements Supplier<AccessTokens.Issued> {
    private static final Duration TIMEOUT = Duration.ofSeconds(20);
    private static final Pattern ERROR_CODE =
            Pattern.compile("invalid_(request|client|grant|scope)|unauthorized_client|unsupported_grant_type");

    /** For a token that comes without {@code expires_in}, which Spring would take to last one second. */
    private static final Duration UNSTATED_LIFETIME = Duration.ofMinutes(5);

    @Override
    public AccessTokens.Issued get() {
        HttpClient.Builder builder = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
        SslBundle ssl = bundle.get();
        HttpClient http = (ssl == null ? builder : builder.sslContext(ssl.createSslContext())).build();
        OAuth2AccessToken token;
        try {
            var client = new RestClientClientCredentialsTokenResponseClient();
            client.setRestClient(restClient(http));
            token = client.getTokenResponse(new OAuth2ClientCredentialsGrantRequest(registration))
                    .getAccessToken();
        } catch (RuntimeException e) {
            throw failure(cause(e));
        } finally {
            http.shutdownNow();
        }
        if (!HeaderTemplate.isSendable(token.getTokenValue())) {
            throw failure("the token is not printable ASCII");
        }
        return new AccessTokens.Issued(
                token.getTokenValue(),
                Duration.between(
                        Objects.requireNonNull(token.getIssuedAt()), Objects.requireNonNull(token.getExpiresAt())));
    }

    private static RestClient restClient(HttpClient http) {
        var requests = new JdkClientHttpRequestFactory(http);
        requests.setReadTimeout(TIMEOUT);
        var tokens = new OAuth2AccessTokenResponseHttpMessageConverter();
        tokens.setAccessTokenResponseConverter(answer -> {
            Map<String, Object> fields = new HashMap<>(answer);
            fields.putIfAbsent(OAuth2ParameterNames.EXPIRES_IN, UNSTATED_LIFETIME.toSeconds());
            return new DefaultMapOAuth2AccessTokenResponseConverter().convert(fields);
        });
        return RestClient.builder()
                .requestFactory(requests)
                .configureMessageConverters(converters -> converters
                        .addCustomConverter(new FormHttpMessageConverter())
                        .addCustomConverter(tokens))
                .build();
    }

    /** Avoids Spring's messages: they quote the endpoint's answer, which may hold a token or the client's secret. */
    private static String cause(RuntimeException e) {
        return switch (e.getCause()) {
            case RestClientResponseException answer -> {
                Matcher code = ERROR_CODE.matcher(answer.getResponseBodyAsString());
                yield "the token endpoint answered " + answer.getStatusCode().value()
                        + (code.find() ? " " + code.group() : "");
            }
            case ResourceAccessException unreachable -> String.valueOf(unreachable.getCause());
            case null, default -> "the token endpoint did not answer with a bearer token";
        };
    }

    private Unsendable failure(String cause) {
        return new Unsendable(
                Text.error("Could not get an OAuth2 token for " + registration.getRegistrationId() + ": " + cause));
    }
}
