package io.sluice.function.http.client;

import io.sluice.function.Slot;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSocket;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.DefaultConnectionReuseStrategy;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.impl.io.DefaultHttpResponseParser;
import org.apache.hc.core5.http.io.HttpMessageParser;
import org.apache.hc.core5.http.io.SessionInputBuffer;
import org.apache.hc.core5.http.message.MessageSupport;
import org.apache.hc.core5.io.Closer;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP/1.1 connection, used by one thread at a time. Apache HttpCore writes and parses the messages. Apache's
 * HttpClient is not used: it cannot say whether a failed request had left, and its check for a closed connection
 * blocks.
 */
public final class Connection {
    /** Small buffers, because there may be tens of thousands of connections; bodies bypass them. */
    private static final Http1Config LIMITS = Http1Config.custom()
            .setBufferSize(2048)
            .setMaxLineLength(32 * 1024)
            .setMaxHeaderCount(256)
            .build();

    private final SocketChannel channel;
    private final Socket socket;
    private final boolean relayed;
    private final DefaultBHttpClientConnection http;
    private final ByteBuffer probe = ByteBuffer.allocate(1);
    private @Nullable SessionInputBuffer unread;
    private @Nullable Integer status;
    private boolean everAnswered;
    private boolean reusable;

    /**
     * The socket is the channel's own, or TLS on top of it. If relayed, it leads to a proxy that reads each request.
     */
    Connection(SocketChannel channel, Socket socket, boolean relayed) throws IOException {
        this.channel = channel;
        this.socket = socket;
        this.relayed = relayed;
        HttpMessageParser<ClassicHttpResponse> parser = new DefaultHttpResponseParser(LIMITS);
        http = new DefaultBHttpClientConnection(LIMITS, null, null, null, null, null, _ -> (buffer, input) -> {
            unread = buffer;
            return parser.parse(buffer, input);
        });
        http.bind(socket);
    }

    /** Sends the request and reads the answer, leaving unread whatever follows the first {@code bodyBytes}. */
    BackendAnswer exchange(ClassicHttpRequest request, int bodyBytes, Slot slot) throws IOException, HttpException {
        status = null;
        reusable = false;
        boolean written = write(request);
        // Free the body, since thousands of calls may be waiting for their answers at once.
        request.setEntity(null);
        ClassicHttpResponse response;
        do {
            response = http.receiveResponseHeader();
        } while (response.getCode() < 200);
        status = response.getCode();
        everAnswered = true;
        if (relayed) {
            ProxyAnswers.requireBackends(response);
        }

        if (MessageSupport.canResponseHaveBody(response)) {
            http.receiveResponseEntity(response);
        }
        BodyReader reader = new BodyReader(response, bodyBytes, slot);
        byte[] body = reader.read();
        reusable = written
                && body.length < bodyBytes
                && DefaultConnectionReuseStrategy.INSTANCE.keepAlive(request, response, null);
        return reader.decode(body);
    }

    /**
     * Returns false if the write failed. That need not fail the call: a backend may refuse a large request and close
     * before it has all arrived, and its answer can still be read.
     */
    private boolean write(ClassicHttpRequest request) throws HttpException {
        try {
            http.sendRequestHeader(request);
            http.sendRequestEntity(request);
            http.flush();
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    /** The status of the latest call, if its answer got that far. */
    public @Nullable Integer status() {
        return status;
    }

    boolean isNew() {
        return !everAnswered;
    }

    boolean isReusable() {
        return reusable;
    }

    /**
     * Whether the backend rejected our certificate, and so never read the request. In TLS 1.3 that rejection can arrive
     * after the request has left.
     */
    public boolean failedInHandshake(Exception failure) {
        return !everAnswered
                && failure instanceof SSLHandshakeException
                && String.valueOf(failure.getMessage()).contains("Received fatal alert");
    }

    /** Whether the backend has neither closed the connection nor sent anything since its answer. Never blocks. */
    boolean isQuiet() {
        try {
            channel.configureBlocking(false);
            boolean silent = channel.read(probe) == 0;
            channel.configureBlocking(true);
            return silent
                    && (unread == null || unread.length() == 0)
                    && (!(socket instanceof SSLSocket)
                            || socket.getInputStream().available() == 0);
        } catch (IOException e) {
            return false;
        }
    }

    /** A new TLS connection is assumed to be open, since an unread session ticket would fail {@link #isQuiet}. */
    public boolean seemsOpen() {
        return (isNew() && socket instanceof SSLSocket) || isQuiet();
    }

    /** Closes only the channel, since closing the TLS socket sends a last message, which could block. */
    public void close() {
        Closer.closeQuietly(channel);
    }
}
