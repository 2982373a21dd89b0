package io.sluice.function.http.client;

import io.sluice.common.Origin;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;

/** Opens connections to one origin. Whatever goes wrong here, no call was sent. Every wait ends on an interrupt. */
final class Dialer {
    private static final Duration LONGEST_ACCEPTANCE_WAIT = Duration.ofSeconds(2);

    private final Origin origin;
    private final @Nullable ForwardProxy proxy;
    private final Addresses addresses;
    private final @Nullable TlsHandshakes tls;

    Dialer(Origin origin, @Nullable SslBundle bundle, @Nullable ForwardProxy proxy) {
        this(
                origin,
                bundle,
                proxy,
                proxy == null
                        ? new Addresses(origin.host(), origin.port(), () -> InetAddress.getAllByName(origin.host()))
                        : new Addresses("the proxy", proxy.port(), () -> InetAddress.getAllByName(proxy.host())));
    }

    Dialer(Origin origin, @Nullable SslBundle bundle, @Nullable ForwardProxy proxy, Addresses addresses) {
        this.origin = origin;
        this.proxy = proxy;
        this.addresses = addresses;
        tls = origin.scheme().equals("https") ? new TlsHandshakes(origin, bundle, LONGEST_ACCEPTANCE_WAIT) : null;
    }

    /** The proxy that reads each request and passes it on. Null if there is none, or if it only carries a tunnel. */
    @Nullable
    ForwardProxy relay() {
        return tls == null ? proxy : null;
    }

    void answered() {
        if (tls != null) {
            tls.answered();
        }
    }

    void droppedCall() {
        if (tls != null) {
            tls.droppedCall();
        }
    }

    /** Tries each address of the host. The timeout is enforced elsewhere; here it only bounds a wait after TLS. */
    Connection dial(Duration timeout) throws IOException, InterruptedException {
        List<InetAddress> candidates = addresses.bestFirst();
        while (true) {
            SocketChannel channel = connect(candidates);
            InetAddress address = channel.socket().getInetAddress();
            try {
                return open(channel, timeout);
            } catch (IOException | RuntimeException e) {
                channel.close();
                addresses.failed(address);
                if (!candidates.remove(address)
                        || candidates.isEmpty()
                        || Thread.currentThread().isInterrupted()) {
                    throw e instanceof IOException io ? io : new IOException(e);
                }
            }
        }
    }

    private SocketChannel connect(List<InetAddress> candidates) throws IOException {
        try {
            return addresses.connect(candidates);
        } catch (IOException | RuntimeException e) {
            if (proxy != null) {
                throw new ProxyRefusal("the proxy cannot be reached: " + e.getMessage());
            }
            throw e instanceof IOException io ? io : new IOException(e);
        }
    }

    private Connection open(SocketChannel channel, Duration timeout) throws IOException {
        Socket socket = channel.socket();
        socket.setTcpNoDelay(true);
        if (tls == null) {
            return new Connection(channel, socket, proxy != null);
        }
        if (proxy != null) {
            proxy.openTunnel(socket, origin);
        }
        return new Connection(channel, tls.secure(channel, timeout), false);
    }
}
