package io.sluice.function.http.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.common.Origin;
import io.sluice.function.Outcome.NeverSent;
import io.sluice.function.Task;
import io.sluice.function.http.Rig;
import io.sluice.json.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Node sends no ticket when it resumes a TLS 1.3 session, and rejects a certificate by just hanging up. */
@Timeout(60)
class NodeTlsTest {
    private static final Duration FOR_EVER = Duration.ofHours(1);

    private static Certificate bank;
    private static Certificate client;

    @AutoClose
    private static LocalServer open;

    @AutoClose
    private static LocalServer strict;

    private final Rig rig = new Rig();

    @BeforeAll
    static void start() throws IOException {
        bank = Certificate.named("bank");
        client = Certificate.named("client");
        open = node(false);
        strict = node(true);
    }

    private static LocalServer node(boolean asksForCertificate) throws IOException {
        return LocalServer.node("""
                const read = require('fs').readFileSync;
                require('https').createServer(
                  {cert: read('%s'), key: read('%s'), ca: read('%s'), requestCert: %s, minVersion: 'TLSv1.3'},
                  (request, response) => response.end(String(request.socket.servername)))""".formatted(bank.file(), bank.key(), client.file(), asksForCertificate));
    }

    @Test
    void aHostWithoutADotIsNamedInTheHandshake() {
        rig.bundles.registerBundle("bank", client.trusting(bank));

        assertThat(rig.call(task(strict)).reply().output()).isEqualTo(Json.string("localhost"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aResumedSessionDoesNotWaitForATicket(boolean asksForCertificate) throws IOException {
        int port = (asksForCertificate ? strict : open).port;
        TlsHandshakes tls = new TlsHandshakes(new Origin("https", "localhost", port), client.trusting(bank), FOR_EVER);

        assertThat(handshakeAndRead(tls, port)).isEqualTo(handshakeAndRead(tls, port));
    }

    /** Returns the session's time of creation, which a resumed one keeps. */
    private static long handshakeAndRead(TlsHandshakes tls, int port) throws IOException {
        try (SocketChannel channel =
                SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port))) {
            SSLSocket socket = tls.secure(channel, FOR_EVER);
            socket.getOutputStream().write("GET / HTTP/1.0\r\n\r\n".getBytes(UTF_8));
            assertThat(socket.getInputStream().readAllBytes()).asString().startsWith("HTTP/1.1 200");
            return socket.getSession().getCreationTime();
        }
    }

    @Test
    void aCertificateThatNodeRejectsMeansNeverSentEveryTime() {
        // It has the name that Node asks for, so it is sent, but another key.
        rig.bundles.registerBundle("bank", Certificate.named("client").trusting(bank));

        for (int round = 0; round < 10; round++) {
            assertThat(rig.callAtOnce(task(strict), 4)).hasOnlyElementsOfType(NeverSent.class);
        }
    }

    private Task task(LocalServer server) {
        return rig.http("https://localhost:" + server.port, "'sslBundle':'bank'");
    }
}
