package io.sluice.function.http.client;

import io.sluice.common.Origin;
import io.sluice.common.Text;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;

/**
 * Starts TLS on the connections to one origin, and makes sure that the server accepts our certificate.
 *
 * <p>A TLS 1.3 client finishes its handshake before the server has checked it, and some servers refuse by just hanging
 * up. If that came after the request, the item would be unknown. So when the server has asked for a certificate, the
 * request waits for a sign of acceptance, which from most servers is a session ticket.
 */
final class TlsHandshakes {
    private static final Pattern IP_ADDRESS = Pattern.compile("[0-9.]+|\\[.*");

    /** Shorter, since a server that resumes a session has no certificate to check, and Node sends no new ticket. */
    private static final Duration RESUMED_ACCEPTANCE_WAIT = Duration.ofMillis(250);

    private final Origin origin;
    private final @Nullable SslBundle bundle;
    private final SSLSocketFactory factory;
    private final Duration acceptanceWait;
    private volatile boolean answering;
    private volatile boolean neverSignalsAcceptance;

    TlsHandshakes(Origin origin, @Nullable SslBundle bundle, Duration acceptanceWait) {
        this.acceptanceWait = acceptanceWait;
        this.origin = origin;
        this.bundle = bundle;
        try {
            factory = bundle == null
                    ? (SSLSocketFactory) SSLSocketFactory.getDefault()
                    : bundle.createSslContext().getSocketFactory();
        } catch (RuntimeException e) {
            throw new Unsendable(Text.error("The SSL bundle cannot be loaded: " + e.getMessage()));
        }
    }

    /** Notes that the backend has answered a call, and so has accepted our certificate. */
    void answered() {
        if (!answering) {
            answering = true;
        }
    }

    void droppedCall() {
        answering = false;
    }

    SSLSocket secure(SocketChannel channel, Duration timeout) throws IOException {
        SSLSocket socket = (SSLSocket) factory.createSocket(channel.socket(), origin.host(), origin.port(), true);
        socket.setSSLParameters(adjust(socket.getSSLParameters()));
        long began = System.currentTimeMillis();
        socket.startHandshake();
        SSLSession session = socket.getSession();
        boolean resumed = session.getCreationTime() < began;
        if (!mayStillBeRejected(session, resumed)) {
            return socket;
        }
        Duration longest = resumed ? RESUMED_ACCEPTANCE_WAIT : acceptanceWait;
        boolean silent = staysSilent(channel, Math.clamp(timeout.toMillis() / 4, 1, longest.toMillis()));
        if (!resumed) {
            neverSignalsAcceptance = silent;
        }
        try {
            requireOpen(socket);
        } catch (IOException e) {
            // A server can issue a ticket and then hang up, and resuming that session would shorten the next wait.
            session.invalidate();
            throw e;
        }
        return socket;
    }

    private SSLParameters adjust(SSLParameters parameters) {
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        if (!IP_ADDRESS.matcher(origin.host()).matches()) {
            // By itself, the JDK names only a host that has a dot inside it and none at its end.
            parameters.setServerNames(List.of(new SNIHostName(origin.host().replaceFirst("\\.$", ""))));
        }
        if (bundle != null) {
            parameters.setProtocols(bundle.getOptions().getEnabledProtocols());
            parameters.setCipherSuites(bundle.getOptions().getCiphers());
        }
        return parameters;
    }

    /**
     * A bundle's certificate could expire at any time. So even a backend that has been answering is waited for whenever
     * it checks that certificate anew, unless it never signals acceptance.
     */
    private boolean mayStillBeRejected(SSLSession session, boolean resumed) {
        // A TLS 1.3 server lists its signature algorithms only when it asks for a certificate.
        boolean asked = session instanceof ExtendedSSLSession extended
                && extended.getPeerSupportedSignatureAlgorithms().length > 0;
        boolean trusted = answering && (resumed || bundle == null || neverSignalsAcceptance);
        return session.getProtocol().equals("TLSv1.3") && asked && !trusted;
    }

    private static boolean staysSilent(SocketChannel channel, long millis) throws IOException {
        boolean silent;
        channel.configureBlocking(false);
        try (Selector selector = Selector.open()) {
            channel.register(selector, SelectionKey.OP_READ);
            silent = selector.select(millis) == 0;
        }
        channel.configureBlocking(true);
        return silent;
    }

    private static void requireOpen(SSLSocket socket) throws IOException {
        socket.setSoTimeout(1);
        try {
            int _ = socket.getInputStream().read();
        } catch (SocketTimeoutException stillOpen) {
            socket.setSoTimeout(0);
            return;
        }
        throw new SSLHandshakeException("the backend hung up after the handshake; it may need a client certificate");
    }
}
