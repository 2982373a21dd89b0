package io.sluice.function.http;

import io.sluice.common.Caller;
import io.sluice.common.Problem;
import io.sluice.function.http.AccessTokens.Token;
import io.sluice.function.http.client.Unsendable;
import io.sluice.function.run.FunctionFields;
import io.sluice.function.template.HeaderTemplate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hc.core5.http.HttpHeaders;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;

/** The server's credentials that one function names: secrets, an OAuth2 client and an SSL bundle. */
final class Authentication {
    /**
     * The values of the secrets and the token at one moment.
     *
     * @param redactor hides those values, and the fixed header values, in whatever a backend echoes
     */
    record Current(Map<String, String> secrets, @Nullable Token token, SecretRedactor redactor) {
        String secret(String name) {
            return Objects.requireNonNull(secrets.get(name));
        }
    }

    private final List<HeaderTemplate> headers;
    private final List<String> secretNames;
    private final @Nullable String oauth2;
    private final @Nullable String sslBundle;
    private final Keyring keyring;
    private volatile @Nullable Current last;

    Authentication(HttpFields fields, RequestTemplate request, Keyring keyring) {
        this.keyring = keyring;
        headers = request.headers();
        secretNames = headers.stream().flatMap(HeaderTemplate::secretNames).toList();
        oauth2 = fields.oauth2();
        sslBundle = fields.sslBundle();
        if (oauth2 != null
                && headers.stream().map(HeaderTemplate::name).anyMatch(HttpHeaders.AUTHORIZATION::equalsIgnoreCase)) {
            throw FunctionFields.wrong("oauth2", "sets the Authorization header, so function.headers must not");
        }
        if (sslBundle != null && !request.url().origin().scheme().equals("https")) {
            throw FunctionFields.wrong("sslBundle", "needs a function.url that begins with https://");
        }
    }

    /** The caller's scope is checked before the name, so that a refusal does not reveal which names exist. */
    void admit(Caller caller) {
        for (HeaderTemplate header : headers) {
            header.secretNames()
                    .forEach(name -> admit(caller, "{secret:...} in " + header.field(), () -> headerSecret(name)));
        }
        if (sslBundle != null) {
            admit(caller, "function.sslBundle", () -> keyring.bundle(sslBundle));
        }
        if (oauth2 != null) {
            admit(caller, "function.oauth2", () -> keyring.tokens(oauth2, sslBundle));
        }
    }

    private static void admit(Caller caller, String field, Runnable lookUp) {
        caller.requireAdmin(field);
        try {
            lookUp.run();
        } catch (Unsendable e) {
            throw Problem.badRequest(field + " cannot be used. " + e.getMessage());
        }
    }

    private String headerSecret(String name) {
        String value = keyring.secret(name);
        if (!HeaderTemplate.isSendable(value)) {
            throw new Unsendable("sluice.secrets." + name + " must be printable ASCII.");
        }
        return value;
    }

    @Nullable
    SslBundle bundle() {
        return sslBundle == null ? null : keyring.bundle(sslBundle);
    }

    Current current() throws InterruptedException {
        Map<String, String> secrets = new HashMap<>();
        for (String name : secretNames) {
            secrets.put(name, headerSecret(name));
        }
        Token token = oauth2 == null ? null : keyring.tokens(oauth2, sslBundle).current();
        Current current = last;
        if (current == null || !Objects.equals(current.token, token) || !current.secrets.equals(secrets)) {
            List<String> toHide = new ArrayList<>(secrets.values());
            headers.stream().flatMap(HeaderTemplate::fixedCredentials).forEach(toHide::add);
            toHide.addAll(keyring.proxyCredentials());
            if (token != null) {
                toHide.add(token.value);
            }
            current = new Current(secrets, token, new SecretRedactor(toHide));
            last = current;
        }
        return current;
    }
}
