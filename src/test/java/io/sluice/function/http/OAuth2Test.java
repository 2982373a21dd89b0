package io.sluice.function.http;

import static io.sluice.function.http.Rig.assertRefused;
import static io.sluice.function.http.Rig.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.function.Outcome.NeverSent;
import io.sluice.function.Outcome.Succeeded;
import io.sluice.function.Task;
import io.sluice.function.http.client.ConnectionPools;
import io.sluice.testing.Backend;
import io.sluice.testing.Backend.Response;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslStoreBundle;
import org.springframework.security.oauth2.client.registration.ClientRegistration;
import org.springframework.security.oauth2.core.AuthorizationGrantType;

/** What real issuers ask of a client, and what they answer. */
class OAuth2Test {
    private final Rig rig = new Rig();

    @AutoClose
    private final Backend bank = new Backend();

    @AutoClose
    private final Backend issuer = new Backend(_ -> token(""));

    @ParameterizedTest
    @CsvSource({
        "client_secret_basic, ''",
        "client_secret_post, &client_id=sluice&client_secret=client-secret",
        "none, &client_id=sluice"
    })
    void theRequestCarriesTheClientAndItsExtraParameters(String method, String client) {
        rig.environment.setProperty("sluice.oauth2-parameters.myBank.audience", "https://api.example/a b,c");
        rig.environment.setProperty("sluice.oauth2-parameters.myBank.tenant_ID", "7");
        rig.environment.setProperty("sluice.oauth2-parameters.other.resource", "not this");
        rig.registerClient("myBank", issuer.url() + "/token?p=1", method);

        assertThat(rig.call(rig.http(bank.url(), "'oauth2':'myBank'"))).isInstanceOf(Succeeded.class);

        Backend.Request request = issuer.requests().getFirst();
        assertThat(request.target()).isEqualTo("/token?p=1");
        assertThat(request.header("Authorization") != null).isEqualTo(client.isEmpty());
        assertThat(request.body().split("&", -1))
                .containsExactlyInAnyOrder(
                        ("grant_type=client_credentials&audience=https%3A%2F%2Fapi.example%2Fa+b%2Cc&tenant_ID=7"
                                        + client)
                                .split("&", -1));
    }

    @ParameterizedTest
    @CsvSource({
        "private_key_jwt, https://127.0.0.1, client-authentication-method of bank is private_key_jwt",
        "client_secret_jwt, https://127.0.0.1, client-authentication-method of bank is client_secret_jwt",
        "tls_client_auth, https://127.0.0.1, needs a function.sslBundle that has a keystore",
        "client_secret_basic, 127.0.0.1/token, token-uri of bank"
    })
    void aClientThatCouldNeverGetATokenIsRefusedAtSubmission(String method, String url, String cause) {
        rig.registerClient("bank", url, method);
        rig.bundles.registerBundle("keyless", SslBundle.of(SslStoreBundle.NONE));

        assertRefused(400, () -> rig.http("https://127.0.0.1", "'oauth2':'bank','sslBundle':'keyless'"))
                .contains("function.oauth2", cause);
    }

    @Test
    void soIsAParameterThatTheRegistrationGives() {
        rig.environment.setProperty("sluice.oauth2-parameters.bank.grant_type", "password");

        assertRefused(400, this::task).contains("function.oauth2", "sluice.oauth2-parameters.bank.grant_type");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                ",'token_type':'BearerToken','expires_in':'3599' | PT59M59S",
                ",'token_type':'bearer','expires_in':3599.0 | PT59M59S",
                ",'token_type':null,'expires_in':'3599.0' | PT59M59S",
                ",'expires_in':0 | PT5M",
                ",'expires_in':'0' | PT5M",
                ",'expires_in':-1 | PT5M",
                ",'expires_in':null | PT5M",
                ",'expires_in':'never' | PT5M",
                ",'expires_in':1e30 | P365D",
                "`` | PT5M"
            })
    void theUsualSpellingsOfATokenAreUnderstood(String fields, Duration lifetime) {
        issuer.behave(_ -> token(fields));
        TokenRequest request = new TokenRequest(
                ClientRegistration.withRegistrationId("bank")
                        .clientId("sluice")
                        .authorizationGrantType(AuthorizationGrantType.CLIENT_CREDENTIALS)
                        .tokenUri(issuer.url())
                        .build(),
                Map.of(),
                null);

        assertThat(new TokenEndpoint(request, () -> new ConnectionPools(rig.environment).to(request.origin(), null))
                        .get())
                .isEqualTo(new AccessTokens.Issued("token-1", lifetime));
    }

    @ParameterizedTest
    @ValueSource(strings = {"{'access_token':'hush','token_type':'DPoP'}", "{'access_token':{'a':'hush'}}", "['hush']"})
    void anAnswerWithoutABearerTokenSendsNothingAndIsNotQuoted(String answer) {
        issuer.behave(_ -> Response.json(200, json(answer).toString()));

        assertThat(rig.call(task()))
                .isEqualTo(new NeverSent("Could not get an OAuth2 token for bank:"
                        + " the token endpoint did not answer with a bearer token"));
    }

    @Test
    void aTokenThatExpiresEarlyWithA403FailsNoItemAndPaysNoneTwice() {
        Set<Backend.Request> paid = ConcurrentHashMap.newKeySet();
        issuer.behave(_ -> token(",'expires_in':3600"));
        bank.behave(request -> {
            if (paid.size() >= 41 && request.header("Authorization").equals("Bearer token-1")) {
                return Response.status(403);
            }
            paid.add(request);
            return Response.OK;
        });
        Task task = task();

        for (int round = 0; round < 15; round++) {
            assertThat(rig.callAtOnce(task, 8)).hasOnlyElementsOfType(Succeeded.class);
        }

        assertThat(paid).hasSize(120);
        assertThat(issuer.requests()).hasSize(2);
    }

    private Response token(String moreFields) {
        return Response.json(
                200,
                json("{'access_token':'token-" + issuer.requests().size() + "'" + moreFields + "}")
                        .toString());
    }

    private Task task() {
        rig.registerClient("bank", issuer.url());
        return rig.http(bank.url(), "'oauth2':'bank'");
    }
}
