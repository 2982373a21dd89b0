package io.sluice.function.http.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assumptions.assumeThatCode;
import static org.awaitility.Awaitility.await;

import io.sluice.common.Origin;
import java.io.Closeable;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.apache.hc.core5.io.Closer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A host with two addresses on loopback, of which the first is at fault. */
@Timeout(60)
class AddressesTest {
    private static final InetAddress FIRST = InetAddress.ofLiteral("127.0.0.2");
    private static final InetAddress SECOND = InetAddress.getLoopbackAddress();

    /** So long that a dialer which gave each address a share of it would never finish. */
    private static final Duration TIMEOUT = Duration.ofHours(24);

    private final List<Closeable> sockets = new ArrayList<>();

    @AutoClose
    private RawBackend backend;

    private Addresses addresses;
    private Dialer dialer;
    private int port;

    @BeforeEach
    void serveTheSecondAddress() throws IOException {
        assumeThatCode(() -> new ServerSocket(0, 1, FIRST).close()).doesNotThrowAnyException();
        Certificate bank = Certificate.named("bank");
        backend =
                new RawBackend(bank.trusting(bank).createSslContext().getServerSocketFactory(), RawBackend.Peer::read);
        port = URI.create(backend.url()).getPort();
        addresses = new Addresses("localhost", port, () -> new InetAddress[] {FIRST, SECOND});
        dialer = new Dialer(new Origin("https", "localhost", port), bank.trustOnly(), null, addresses);
    }

    @AfterEach
    void closeSockets() {
        sockets.forEach(Closer::closeQuietly);
    }

    @Test
    void anAddressThatNeverAcceptsIsOvertakenAndThenTriedLast() throws Exception {
        ServerSocket deaf = listenOnFirst();
        // Once its queue is full, a listener ignores further connections just as a dead host does.
        assertThatExceptionOfType(SocketTimeoutException.class).isThrownBy(() -> {
            for (int i = 0; i < 100; i++) {
                Socket filler = new Socket();
                sockets.add(filler);
                filler.connect(deaf.getLocalSocketAddress(), 200);
            }
        });

        assertReachesTheSecondAndPrefersIt();
    }

    @Test
    void soIsOneThatRefuses() throws Exception {
        assertReachesTheSecondAndPrefersIt();
    }

    @Test
    void soIsOneThatHangsUpInTheHandshake() throws Exception {
        ServerSocket rude = listenOnFirst();
        Thread.startVirtualThread(new FutureTask<>(() -> {
            rude.accept().close();
            return true;
        }));

        assertReachesTheSecondAndPrefersIt();
    }

    @Test
    void anAddressThatStallsInTheHandshakeCostsOnlyOneCallItsTimeout() throws Exception {
        ServerSocket stalling = listenOnFirst();
        Thread call = Thread.startVirtualThread(new FutureTask<>(() -> dialer.dial(TIMEOUT)));
        Socket accepted = stalling.accept();
        sockets.add(accepted);
        assertThat(accepted.getInputStream().read()).isPositive();
        call.interrupt();
        call.join();

        assertReachesTheSecondAndPrefersIt();
    }

    @Test
    void whenEveryAddressRefusesTheErrorSaysSo() throws Exception {
        backend.close();

        await().untilAsserted(() ->
                assertThatIOException().isThrownBy(() -> dialer.dial(TIMEOUT)).isInstanceOf(ConnectException.class));
    }

    private ServerSocket listenOnFirst() throws IOException {
        ServerSocket listener = new ServerSocket(port, 1, FIRST);
        sockets.add(listener);
        return listener;
    }

    private void assertReachesTheSecondAndPrefersIt() throws Exception {
        dialer.dial(TIMEOUT).close();

        assertThat(backend.connections).hasValue(1);
        assertThat(addresses.bestFirst()).containsExactly(SECOND, FIRST);
    }
}
