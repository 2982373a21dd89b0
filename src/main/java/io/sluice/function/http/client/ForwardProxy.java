package io.sluice.function.http.client;

import io.sluice.common.Origin;
import java.io.IOException;
import java.net.Socket;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP proxy, and the two ways to ask it for an origin: a tunnel for https, and a relayed request for plain http.
 *
 * @param credentials the user and password in Base64, as Basic authentication sends them
 */
record ForwardProxy(String host, int port, @Nullable String credentials) {
    private static final Http1Config LIMITS = Http1Config.custom()
            .setMaxLineLength(8 * 1024)
            .setMaxHeaderCount(256)
            .build();

    /** Turns a new connection to the proxy into one to the origin. */
    void openTunnel(Socket socket, Origin origin) throws ProxyRefusal {
        String target = origin.host() + ":" + origin.port();
        ClassicHttpRequest connect = new BasicClassicHttpRequest("CONNECT", null, null, target);
        connect.addHeader(HttpHeaders.HOST, target);
        connect.addHeader(HttpHeaders.USER_AGENT, "Sluice");
        authorize(connect);
        int status;
        try {
            // Its buffer cannot swallow a byte of the tunnel, because in TLS the client speaks first.
            DefaultBHttpClientConnection http = new DefaultBHttpClientConnection(LIMITS);
            http.bind(socket);
            http.sendRequestHeader(connect);
            http.flush();
            do {
                status = http.receiveResponseHeader().getCode();
            } while (status < 200);
        } catch (IOException | HttpException e) {
            throw new ProxyRefusal("the proxy gave no HTTP answer to CONNECT");
        }
        if (status / 100 != 2) {
            throw ProxyRefusal.answered(status);
        }
    }

    /** Rewrites a plain request so that the proxy passes it on. */
    void address(ClassicHttpRequest request) {
        request.setPath("http://" + request.getFirstHeader(HttpHeaders.HOST).getValue() + request.getPath());
        // An answer from the proxy's cache could say that a payment is missing after it has been made.
        request.addHeader(HttpHeaders.CACHE_CONTROL, "no-cache");
        authorize(request);
    }

    private void authorize(ClassicHttpRequest request) {
        if (credentials != null) {
            request.setHeader(HttpHeaders.PROXY_AUTHORIZATION, "Basic " + credentials);
        }
    }

    @Override
    public String toString() {
        return "the proxy";
    }
}
