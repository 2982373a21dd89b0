package io.sluice.function.http.client;

import io.sluice.common.Origin;
import io.sluice.common.Text;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;

/** Opens connections to one origin. Whatever goes wrong here, no call was sent. Every wait ends on an interrupt. */
final class Dialer {
    /** A name look-up ignores interrupts and would pin a virtual thread's carrier, so it gets a platform thread. */
    private static final ExecutorService RESOLVER = Executors.newCachedThreadPool(
            Thread.ofPlatform().name("sluice-resolver").daemon().factory());

    private static final Duration ADDRESS_LIFETIME = Duration.ofSeconds(1);
    private static final Duration LONGEST_ACCEPTANCE_WAIT = Duration.ofSeconds(2);

    private final Origin origin;
    private final @Nullable SslBundle bundle;
    private final @Nullable SSLSocketFactory tls;
    private @Nullable Future<InetAddress[]> addresses;
    private long resolvedAt;
    private volatile boolean knownToAccept;
    private volatile boolean neverSignalsAcceptance;

    Dialer(Origin origin, @Nullable SslBundle bundle) {
        this.origin = origin;
        this.bundle = bundle;
        try {
            tls = bundle != null
                    ? bundle.createSslContext().getSocketFactory()
                    : origin.scheme().equals("https") ? (SSLSocketFactory) SSLSocketFactory.getDefault() : null;
        } catch (RuntimeException e) {
            throw new Unsendable(Text.error("The SSL bundle cannot be loaded: " + e.getMessage()));
        }
    }

    /**
     * Notes that the backend has answered a call, so new connections can skip {@link #awaitAcceptance}. With a client
     * certificate, which could expire at any time, they skip it only if the backend never signals acceptance.
     */
    void answered() {
        if (!knownToAccept && (bundle == null || neverSignalsAcceptance)) {
            knownToAccept = true;
        }
    }

    void droppedCall() {
        knownToAccept = false;
    }

    /** Tries each address of the host. The timeout is enforced elsewhere; here it only sets each address's share. */
    Connection dial(Duration timeout) throws IOException, InterruptedException {
        InetAddress[] candidates = resolve();
        for (int i = 0; ; i++) {
            boolean last = i == candidates.length - 1;
            SocketChannel channel = SocketChannel.open();
            try {
                Socket socket = channel.socket();
                socket.setTcpNoDelay(true);
                socket.connect(
                        new InetSocketAddress(candidates[i], origin.port()),
                        last ? 0 : millis(timeout.dividedBy(2L * candidates.length)));
                return new Connection(channel, tls == null ? socket : secure(tls, channel, timeout));
            } catch (IOException | RuntimeException e) {
                channel.close();
                if (last || Thread.currentThread().isInterrupted()) {
                    throw e instanceof IOException io ? io : new IOException(e);
                }
            }
        }
    }

    private InetAddress[] resolve() throws IOException, InterruptedException {
        try {
            return lookUp().get();
        } catch (ExecutionException e) {
            throw new UnknownHostException("no address was found for " + origin.host());
        }
    }

    private synchronized Future<InetAddress[]> lookUp() {
        long now = System.nanoTime();
        if (addresses == null || (addresses.isDone() && now - resolvedAt > ADDRESS_LIFETIME.toNanos())) {
            addresses = RESOLVER.submit(() -> InetAddress.getAllByName(origin.host()));
            resolvedAt = now;
        }
        return addresses;
    }

    private Socket secure(SSLSocketFactory factory, SocketChannel channel, Duration timeout) throws IOException {
        SSLSocket socket = (SSLSocket) factory.createSocket(channel.socket(), origin.host(), origin.port(), true);
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        if (bundle != null) {
            parameters.setProtocols(bundle.getOptions().getEnabledProtocols());
            parameters.setCipherSuites(bundle.getOptions().getCiphers());
        }
        socket.setSSLParameters(parameters);
        socket.startHandshake();
        if (!knownToAccept && socket.getSession().getProtocol().equals("TLSv1.3")) {
            awaitAcceptance(channel, socket, Math.min(millis(timeout.dividedBy(4)), millis(LONGEST_ACCEPTANCE_WAIT)));
        }
        return socket;
    }

    /**
     * Waits for a sign that the server accepts our certificate, which from most is a session ticket. A TLS 1.3 client
     * finishes its handshake before the server has checked it, and some servers refuse by just hanging up. If that came
     * after the request, the item would be unknown.
     */
    private void awaitAcceptance(SocketChannel channel, SSLSocket socket, int millis) throws IOException {
        channel.configureBlocking(false);
        try (Selector selector = Selector.open()) {
            channel.register(selector, SelectionKey.OP_READ);
            neverSignalsAcceptance = selector.select(millis) == 0;
        }
        channel.configureBlocking(true);
        socket.setSoTimeout(1);
        try {
            int _ = socket.getInputStream().read();
        } catch (SocketTimeoutException stillOpen) {
            socket.setSoTimeout(0);
            return;
        }
        throw new SSLHandshakeException("the backend hung up after the handshake; it may need a client certificate");
    }

    private static int millis(Duration duration) {
        return Math.clamp(duration.toMillis(), 1, Integer.MAX_VALUE);
    }
}
