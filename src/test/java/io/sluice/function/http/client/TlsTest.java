package io.sluice.function.http.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.function.Outcome;
import io.sluice.function.Outcome.MaybeApplied;
import io.sluice.function.Outcome.NeverSent;
import io.sluice.function.Outcome.Succeeded;
import io.sluice.function.Reply;
import io.sluice.function.Task;
import io.sluice.function.http.HttpSender;
import io.sluice.function.http.Rig;
import io.sluice.json.Json;
import io.sluice.testing.Programs;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundleKey;
import org.springframework.boot.ssl.SslStoreBundle;

class TlsTest {
    private static final String PASSWORD = "password";
    private static KeyStore bank;
    private static KeyStore client;

    private final Rig rig = new Rig();

    @AutoClose
    private RawBackend backend;

    @BeforeAll
    static void makeCertificates(@TempDir Path directory) throws Exception {
        bank = selfSigned(directory, "bank", "ip:127.0.0.1");
        client = selfSigned(directory, "client", "dns:client.invalid");
    }

    @BeforeEach
    void registerBundles() {
        rig.bundles.registerBundle("good", bundle(client, bank));
        rig.bundles.registerBundle("keyless", bundle(null, bank));
        rig.bundles.registerBundle("stranger", bundle(bank, bank));
        rig.bundles.registerBundle("distrustful", bundle(client, client));
    }

    @ParameterizedTest
    @CsvSource({"TLSv1.3", "TLSv1.2"})
    void callsWithAClientCertificateAndComesToReuseTheConnection(String protocol) throws Exception {
        serve(protocol, peer -> peer.answerAll(RawBackend.OK));

        await().pollInterval(Duration.ofMillis(20)).until(() -> {
            assertThat(rig.call(task("good"))).isInstanceOf(Succeeded.class);
            return backend.requests.get() > backend.connections.get();
        });
        assertThat(rig.call(task("keyless"))).isInstanceOf(NeverSent.class);
    }

    @ParameterizedTest
    @CsvSource({"TLSv1.3, keyless", "TLSv1.3, stranger", "TLSv1.3, distrustful", "TLSv1.2, keyless"})
    void aRejectedCertificateMeansNeverSent(String protocol, String bundle) throws Exception {
        serve(protocol, peer -> peer.answerAll(RawBackend.OK));

        assertThat(rig.callAtOnce(task(bundle), 4)).hasOnlyElementsOfType(NeverSent.class);
        assertThat(backend.requests).hasValue(0);
    }

    @Test
    void soDoesOneRejectedByAServerThatUsedToWelcomeTheClient() throws Exception {
        AtomicBoolean strict = new AtomicBoolean();
        backend = new RawBackend(bundle(bank, client).createSslContext().getServerSocketFactory(), peer -> {
            ((SSLSocket) peer.socket).setNeedClientAuth(strict.get());
            peer.read();
            peer.write("HTTP/1.0 200 OK\r\n\r\n");
        });
        assertThat(rig.call(task("keyless"))).isInstanceOf(Succeeded.class);
        strict.set(true);

        assertThat(rig.call(task("keyless"), "1".repeat(200_000))).isInstanceOf(NeverSent.class);
    }

    @Test
    void soDoesOneRejectedByJustHangingUp() throws Exception {
        backend = new RawBackend(peer -> {
            SSLContext context = SSLContext.getInstance("TLSv1.3");
            context.init(
                    bundle(bank, client).getManagers().getKeyManagers(),
                    new TrustManager[] {new HangUp(peer.socket)},
                    null);
            SSLSocket socket = (SSLSocket) context.getSocketFactory().createSocket(peer.socket, null, true);
            socket.setNeedClientAuth(true);
            socket.startHandshake();
        });
        Task task = rig.http(backend.url().replace("http:", "https:"), "'sslBundle':'good'");

        assertThat(rig.callAtOnce(task, 4)).hasOnlyElementsOfType(NeverSent.class);
    }

    @Test
    void anUntrustedCertificateOrOneForAnotherHostGetsNoCall() throws Exception {
        backend = new RawBackend(
                bundle(client, client).createSslContext().getServerSocketFactory(),
                peer -> peer.answerAll(RawBackend.OK));

        assertThat(rig.call(rig.http(backend.url()))).isInstanceOf(NeverSent.class);
        assertThat(rig.call(task("distrustful")).error()).contains("No subject alternative names matching");
        assertThat(backend.requests).hasValue(0);
    }

    @Test
    void aHangUpAfterTheRequestIsStillInDoubt() throws Exception {
        serve("TLSv1.3", RawBackend.Peer::read);

        assertThat(rig.call(task("good"))).isInstanceOf(MaybeApplied.class);
        assertThat(backend.requests).hasValue(1);
    }

    @Test
    void anInterruptReachesACallOverTls() throws Exception {
        serve("TLSv1.3", peer -> peer.answerAll(""));
        Rig.Running call = rig.start(task("good"), "1");
        await().until(() -> backend.requests.get() == 1);

        assertThat(call.interrupt()).isEqualTo(HttpSender.INTERRUPTED);
    }

    @Test
    void aReloadedBundleIsUsedFromTheNextCall() throws Exception {
        serve("TLSv1.3", peer -> peer.answerAll(RawBackend.OK));
        Task task = task("keyless");
        assertThat(rig.call(task)).isInstanceOf(NeverSent.class);

        rig.bundles.updateBundle("keyless", bundle(client, bank));

        assertThat(rig.call(task)).isInstanceOf(Succeeded.class);
    }

    @Test
    void theTokenIsFetchedWithTheSameCertificate() throws Exception {
        String token = "{\"access_token\":\"abc\",\"token_type\":\"Bearer\",\"expires_in\":60}";
        serve("TLSv1.3", peer -> {
            boolean bearer = peer.read().contains("Authorization: Bearer abc");
            peer.write("HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n" + (bearer ? "\"paid\"" : token));
        });
        rig.registerClient("bank", backend.url() + "/token");

        Outcome outcome = rig.call(rig.http(backend.url(), "'sslBundle':'good','oauth2':'bank'"));

        assertThat(outcome).isEqualTo(new Succeeded(new Reply(200, Json.string("paid"), false)));
    }

    private void serve(String protocol, RawBackend.Script script) throws IOException {
        backend = new RawBackend(bundle(bank, client).createSslContext().getServerSocketFactory(), peer -> {
            SSLSocket socket = (SSLSocket) peer.socket;
            socket.setEnabledProtocols(new String[] {protocol});
            socket.setNeedClientAuth(true);
            script.run(peer);
        });
    }

    private Task task(String bundle) {
        return rig.http(backend.url(), "'sslBundle':'" + bundle + "'");
    }

    private static SslBundle bundle(KeyStore own, KeyStore trusted) {
        return SslBundle.of(SslStoreBundle.of(own, PASSWORD, trusted), SslBundleKey.of(PASSWORD));
    }

    private static KeyStore selfSigned(Path directory, String name, String address) throws Exception {
        Path file = directory.resolve(name + ".p12");
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        Programs.run(List.of(
                keytool,
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=" + name,
                "-ext",
                "san=" + address,
                "-keystore",
                file.toString(),
                "-storepass",
                PASSWORD));
        return KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    }

    /** Judges a client for long enough that it has finished its handshake, then closes with no alert. */
    private record HangUp(Socket socket) implements X509TrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
            try (socket) {
                Thread.sleep(100);
            } catch (IOException | InterruptedException e) {
                throw new CertificateException(e);
            }
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type) {}

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
