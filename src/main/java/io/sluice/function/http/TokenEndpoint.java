package io.sluice.function.http;

import io.sluice.common.Durations;
import io.sluice.common.Text;
import io.sluice.function.Slot;
import io.sluice.function.http.client.BackendAnswer;
import io.sluice.function.http.client.ConnectionPool;
import io.sluice.function.http.client.ProxyRefusal;
import io.sluice.function.http.client.Unsendable;
import io.sluice.function.template.HeaderTemplate;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.apache.hc.core5.http.HttpException;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Fetches a token, over the same kind of connection as a call. No error quotes the endpoint's answer, which may hold a
 * token or the client's secret.
 */
record TokenEndpoint(TokenRequest request, Supplier<ConnectionPool> connections)
        implements Supplier<AccessTokens.Issued> {
    private static final Duration TIMEOUT = Duration.ofSeconds(20);
    private static final int MOST_BYTES = 256 * 1024;
    private static final Pattern ERROR_CODE = Pattern.compile(
            "invalid_(request|client|grant|scope|target)|unauthorized_client|unsupported_grant_type|access_denied");

    /** Apigee calls the type BearerToken, and some issuers leave it out. */
    private static final Pattern BEARER = Pattern.compile("(?i)(bearer(token)?)?");

    /** For a token whose {@code expires_in} is missing or 0, which some issuers write for "does not expire". */
    private static final Duration UNSTATED_LIFETIME = Duration.ofMinutes(5);

    private static final Duration LONGEST_LIFETIME = Duration.ofDays(365);

    @Override
    public AccessTokens.Issued get() {
        FutureTask<AccessTokens.Issued> fetch = new FutureTask<>(() -> read(ask()));
        Thread.startVirtualThread(fetch);
        try {
            return fetch.get(TIMEOUT.toNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof Unsendable known
                    ? known
                    : failure("the token endpoint's answer is unreadable");
        } catch (TimeoutException | InterruptedException e) {
            fetch.cancel(true);
            throw failure("the token endpoint did not answer within " + Durations.format(TIMEOUT));
        }
    }

    private BackendAnswer ask() throws InterruptedException {
        ConnectionPool pool = connections.get();
        boolean connected = false;
        try {
            var connection = pool.take(TIMEOUT);
            connected = true;
            return pool.exchange(connection, request.render(), MOST_BYTES, Slot.UNGOVERNED);
        } catch (IOException | HttpException e) {
            // Any other failure of an exchange may quote a malformed answer.
            boolean safeToShow = !connected || e instanceof ProxyRefusal || e instanceof SSLException;
            throw failure(
                    safeToShow
                            ? e.getClass().getSimpleName() + ": " + e.getMessage()
                            : "no complete answer came from the token endpoint");
        }
    }

    private AccessTokens.Issued read(BackendAnswer answer) {
        if (answer.status() / 100 != 2) {
            Matcher code = ERROR_CODE.matcher(answer.text());
            throw failure("the token endpoint answered " + answer.status() + (code.find() ? " " + code.group() : ""));
        }
        JsonNode fields;
        try {
            fields = JsonMapper.shared().readTree(answer.text());
        } catch (JacksonException e) {
            throw failure("the token endpoint did not answer with JSON");
        }
        String token = text(fields, "access_token");
        if (token.isEmpty() || !BEARER.matcher(text(fields, "token_type")).matches()) {
            throw failure("the token endpoint did not answer with a bearer token");
        } else if (!HeaderTemplate.isSendable(token)) {
            throw failure("the token is not printable ASCII");
        }
        return new AccessTokens.Issued(token, lifetime(fields.path("expires_in").asDouble(0)));
    }

    private static String text(JsonNode fields, String name) {
        return fields.hasNonNull(name) ? fields.path(name).asString("") : "";
    }

    private static Duration lifetime(double seconds) {
        return seconds > 0
                ? Duration.ofMillis((long) Math.min(seconds * 1_000, (double) LONGEST_LIFETIME.toMillis()))
                : UNSTATED_LIFETIME;
    }

    private Unsendable failure(String cause) {
        return new Unsendable(Text.error("Could not get an OAuth2 token for " + request.name() + ": " + cause));
    }
}
