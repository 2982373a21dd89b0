package io.sluice.function.http.client;

import static io.sluice.batch.callback.CallbacksTest.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.batch.Batches;
import io.sluice.function.Outcome;
import io.sluice.function.Outcome.MaybeApplied;
import io.sluice.function.Outcome.NeverSent;
import io.sluice.function.Outcome.NotApplied;
import io.sluice.function.Outcome.Refused;
import io.sluice.function.Outcome.Succeeded;
import io.sluice.function.Task;
import io.sluice.function.http.Rig;
import io.sluice.testing.Backend;
import io.sluice.testing.Backend.Response;
import io.sluice.testing.Scratch;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.mock.env.MockEnvironment;

/** Calls, tokens and callbacks through a real Tinyproxy, and the answers of other proxies from a script. */
class ProxyTest {
    private static final String LOGIN = "egress:open-sesame@";
    private static final String LOGIN_AS_SENT = "ZWdyZXNzOm9wZW4tc2VzYW1l";
    private static final String TOKEN = "{\"access_token\":\"abc\"}";

    @AutoClose
    private static LocalServer proxy;

    private static Certificate bank;
    private static Certificate client;

    private final Queue<String> seenOverTls = new ConcurrentLinkedQueue<>();

    @AutoClose
    private final Backend backend = new Backend(_ -> Response.json(200, TOKEN));

    @BeforeAll
    static void start() throws IOException {
        proxy = LocalServer.tinyproxy("BasicAuth egress open-sesame");
        bank = Certificate.named("bank");
        client = Certificate.named("client");
    }

    @Test
    void callsTokensAndCallbacksAllPassThroughItPlainAndByTunnel() throws Exception {
        SSLContext usual = SSLContext.getDefault();
        // A callback has no SSL bundle, so it trusts whom the JVM trusts.
        SSLContext.setDefault(bank.trustOnly().createSslContext());
        try (RawBackend secure = serveTls(true);
                RawBackend receiver = serveTls(false);
                Server server = new Server(new TestStore(StoreKind.SQLITE), settings(url(secure)))) {
            pay(server, backend.url(), "'oauth2':'plain'", backend.url());
            pay(server, url(secure), "'oauth2':'secure','sslBundle':'bank'", url(receiver));
            until(() -> backend.requests().size() == 3 && seenOverTls.size() == 3);

            assertThat(backend.requests())
                    .map(Backend.Request::target)
                    .containsExactly("/token", "/pay?a=%2F", "/done");
            assertThat(backend.requests()).allSatisfy(request -> {
                assertThat(request.header("Via")).contains("tinyproxy");
                assertThat(request.header("Cache-Control")).isEqualTo("no-cache");
            });
            assertThat(seenOverTls)
                    .noneMatch(head -> head.contains("Proxy-Authorization"))
                    .map(head -> head.split(" ", -1)[1])
                    .containsExactly("/token", "/pay?a=%2F", "/done");
            for (RawBackend tunnelled : List.of(secure, receiver)) {
                String connect = "CONNECT " + url(tunnelled).substring("https://".length()) + " ";
                assertThat(proxy.log().lines().filter(line -> line.contains(connect)))
                        .hasSize(tunnelled.connections.get());
            }
        } finally {
            SSLContext.setDefault(usual);
        }
    }

    private String[] settings(String secure) {
        Stream<String> clients = Stream.of(
                        "registration.plain.authorization-grant-type=client_credentials",
                        "registration.plain.client-id=sluice",
                        "provider.plain.token-uri=" + backend.url() + "/token",
                        "registration.secure.authorization-grant-type=client_credentials",
                        "registration.secure.client-id=sluice",
                        "registration.secure.client-authentication-method=tls_client_auth",
                        "provider.secure.token-uri=" + secure + "/token")
                .map("--spring.security.oauth2.client."::concat);
        Stream<String> others = Stream.of(
                "--sluice.proxy=http://" + LOGIN + "127.0.0.1:" + proxy.port,
                "--spring.ssl.bundle.pem.bank.keystore.certificate=file:" + client.file(),
                "--spring.ssl.bundle.pem.bank.keystore.private-key=file:" + client.key(),
                "--spring.ssl.bundle.pem.bank.truststore.certificate=file:" + bank.file());
        return Stream.concat(clients, others).toArray(String[]::new);
    }

    private static void pay(Server server, String origin, String credentials, String receiver) {
        String function = Rig.json("{'type':'http','url':'" + origin + "/pay?a=%2F'," + credentials + "}")
                .toString();
        String batch = Batches.inNewPool(server.api(), function)
                .run("\"items\":[1],\"callbackUrl\":\"" + receiver + "/done\"");
        assertThat(server.api().get(batch).text("/state")).isEqualTo("succeeded");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "egress:wrong-word@"})
    void withoutTheRightPasswordNothingIsSentAndNoItemFails(String login) {
        Rig rig = through(login, proxy.port);
        rig.registerClient("bank", backend.url());

        assertThat(List.of(
                        rig.call(rig.http(backend.url())),
                        rig.call(rig.http(backend.url()), "1".repeat(500_000)),
                        rig.call(rig.http(backend.url().replace("http:", "https:"))),
                        rig.call(rig.http(backend.url(), "'oauth2':'bank'"))))
                .hasOnlyElementsOfType(NeverSent.class)
                .allSatisfy(outcome -> assertThat(outcome.error())
                        .contains("check the user and password in sluice.proxy")
                        .doesNotContain("egress", "wrong-word", ":" + proxy.port));
        assertThat(backend.requests()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"http", "https"})
    void aProxyThatIsDownOrCannotReachTheBackendSendsNothing(String scheme) {
        Rig down = through(LOGIN, Scratch.freePort());
        Rig up = through(LOGIN, proxy.port);

        assertThat(down.call(down.http(backend.url().replace("http", scheme))))
                .isInstanceOf(NeverSent.class)
                .asString()
                .contains("the proxy cannot be reached");
        assertThat(up.call(up.http(scheme + "://127.0.0.1:" + Scratch.freePort())))
                .isInstanceOf(NeverSent.class);
        assertThat(backend.requests()).isEmpty();
    }

    @Test
    void theProxysErrorForALostAnswerIsInDoubtWhateverRetryOnSays() {
        Rig rig = through(LOGIN, proxy.port);
        Task task = rig.http(backend.url(), "'retryOn':[500,502,503]");

        backend.behave(_ -> Response.HANG_UP);
        assertThat(rig.call(task)).isInstanceOf(MaybeApplied.class);
        assertThat(backend.requests()).hasSize(1);

        backend.behave(_ -> Response.status(503));
        assertThat(rig.call(task)).isInstanceOf(NotApplied.class);
        backend.behave(_ -> Response.status(401));
        assertThat(rig.call(task)).isInstanceOf(Refused.class);
    }

    @Test
    void aCertificateThatIsRejectedInsideATunnelMeansNeverSent() throws Exception {
        Rig rig = through(LOGIN, proxy.port);
        rig.bundles.registerBundle("keyless", bank.trustOnly());

        try (RawBackend secure = serveTls(true)) {
            assertThat(rig.call(rig.http(url(secure), "'sslBundle':'keyless'"))).isInstanceOf(NeverSent.class);
        }
        assertThat(seenOverTls).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "407, Server: other, NeverSent",
        "403, X-Squid-Error: ERR_ACCESS_DENIED 0, MaybeApplied",
        "404, Proxy-Status: edge; error=destination_not_found, MaybeApplied",
        "502, Server: other, MaybeApplied",
        "503, Via: 1.1 other, MaybeApplied",
        "503, Retry-After: 1, NotApplied",
        "503, Via: 1.1 egress (squid/5.7), NotApplied",
        "403, Server: other, Refused"
    })
    void onlyAnAnswerThatIsTheBackendsCanFailOrRepeatAnItem(int status, String header, String kind) throws Exception {
        String answer = "HTTP/1.1 " + status + " No\r\n" + header + "\r\nContent-Length: 0\r\n\r\n";
        try (RawBackend other = new RawBackend(peer -> peer.answerAll(answer))) {
            Rig rig = through(LOGIN, port(other));

            assertThat(rig.call(rig.http(backend.url(), "'retryOn':[502,503]"))
                            .getClass()
                            .getSimpleName())
                    .isEqualTo(kind);
            assertThat(rig.call(rig.http(backend.url().replace("http:", "https:"))))
                    .isInstanceOf(NeverSent.class);
        }
    }

    @Test
    void aPlainCallAsksForItsConnectionToBeClosedAndAnEchoOfTheLoginIsHidden() throws Exception {
        try (RawBackend echo = new RawBackend(peer -> peer.write("HTTP/1.0 200 OK\r\n\r\n" + peer.read()))) {
            Rig rig = through(LOGIN, port(echo));

            Outcome outcome = rig.call(rig.http(backend.url() + "/pay"));

            assertThat(outcome.reply().output().toString())
                    .contains("POST " + backend.url() + "/pay HTTP/1.1", "Connection: close", "Basic [hidden]")
                    .doesNotContain(LOGIN_AS_SENT);
        }
    }

    @Test
    void aHostInNoProxyIsReachedDirectly() {
        Rig rig = new Rig(new MockEnvironment()
                .withProperty("sluice.proxy", "http://127.0.0.1:" + proxy.port)
                .withProperty("sluice.no-proxy", "127.0.0.0/8"));

        assertThat(rig.call(rig.http(backend.url()))).isInstanceOf(Succeeded.class);
    }

    private static Rig through(String login, int port) {
        return new Rig(new MockEnvironment().withProperty("sluice.proxy", "http://" + login + "127.0.0.1:" + port));
    }

    private RawBackend serveTls(boolean needsCertificate) throws IOException {
        return new RawBackend(bank.trusting(client).createSslContext().getServerSocketFactory(), peer -> {
            ((SSLSocket) peer.socket).setNeedClientAuth(needsCertificate);
            seenOverTls.add(peer.read());
            peer.write("HTTP/1.0 200 OK\r\nContent-Length: " + TOKEN.length() + "\r\n\r\n" + TOKEN);
        });
    }

    private static String url(RawBackend server) {
        return server.url().replace("127.0.0.1", "localhost");
    }

    private static int port(RawBackend server) {
        return URI.create(server.url()).getPort();
    }
}
