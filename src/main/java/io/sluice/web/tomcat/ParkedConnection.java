package io.sluice.web.tomcat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Locale;
import org.apache.coyote.Request;
import org.apache.coyote.Response;
import org.apache.tomcat.util.http.FastHttpDateFormat;
import org.apache.tomcat.util.http.MimeHeaders;
import org.apache.tomcat.util.net.NioEndpoint.NioSocketWrapper;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;

/**
 * A connection whose request has ended but has not been answered yet. It is used under the socket's lock, which Tomcat
 * holds while it serves the request, so an answer that is ready early waits until Tomcat has finished.
 */
public final class ParkedConnection {
    private final NioSocketWrapper socket;
    private final String earlierHeaders;
    private final boolean wantsBody;
    private final long keepAliveMillis;
    private final Runnable onLeft;
    private final Runnable unpark;
    private boolean keepAlive;

    ParkedConnection(
            NioSocketWrapper socket,
            Request request,
            Response response,
            long keepAliveMillis,
            Runnable onLeft,
            Runnable unpark) {
        this.socket = socket;
        this.keepAliveMillis = keepAliveMillis;
        this.onLeft = onLeft;
        this.unpark = unpark;
        wantsBody = !"HEAD".equals(request.getMethod());
        keepAlive = request.protocol().equals("HTTP/1.1")
                && !String.valueOf(request.getHeader(HttpHeaders.CONNECTION))
                        .toLowerCase(Locale.ROOT)
                        .contains("close");
        StringBuilder lines = new StringBuilder();
        MimeHeaders setByFilters = response.getMimeHeaders();
        for (int i = 0; i < setByFilters.size(); i++) {
            appendHeader(lines, setByFilters.getName(i).toString(), setByFilters.getValue(i));
        }
        earlierHeaders = lines.toString();
    }

    /**
     * Finds out by reading. If a pipelined request has come, the connection closes after the answer, and its client
     * resends.
     */
    public boolean isClientThere() {
        socket.getLock().lock();
        try {
            int read = socket.isClosed() ? -1 : socket.read(false, new byte[256], 0, 256);
            if (read < 0) {
                drop();
            } else if (read > 0) {
                closeAfterAnswer();
            }
            return read >= 0;
        } catch (IOException e) {
            drop();
            return false;
        } finally {
            socket.getLock().unlock();
        }
    }

    void closeAfterAnswer() {
        keepAlive = false;
    }

    void drop() {
        socket.close();
        unpark.run();
        onLeft.run();
    }

    /** Writes the answer, and gives the connection back to Tomcat. */
    public void answer(HttpStatus status, HttpHeaders headers, byte[] body) {
        socket.getLock().lock();
        try {
            if (!socket.isClosed()) {
                socket.write(true, ByteBuffer.wrap(head(status, headers, body.length)));
                socket.write(true, body, 0, wantsBody ? body.length : 0);
                socket.flush(true);
                socket.updateLastRead();
                socket.setReadTimeout(keepAliveMillis);
            }
        } catch (IOException clientLeft) {
            keepAlive = false;
        } finally {
            if (!keepAlive) {
                socket.close();
            }
            unpark.run();
            socket.getLock().unlock();
        }
    }

    private byte[] head(HttpStatus status, HttpHeaders headers, int length) {
        StringBuilder head = new StringBuilder("HTTP/1.1 ")
                .append(status.value())
                .append(" \r\n")
                .append(earlierHeaders);
        headers.forEach((name, values) -> values.forEach(value -> appendHeader(head, name, value)));
        appendHeader(head, HttpHeaders.CONTENT_LENGTH, length);
        appendHeader(head, HttpHeaders.DATE, FastHttpDateFormat.getCurrentDate());
        if (!keepAlive) {
            appendHeader(head, HttpHeaders.CONNECTION, "close");
        }
        return head.append("\r\n").toString().getBytes(ISO_8859_1);
    }

    private static void appendHeader(StringBuilder head, String name, Object value) {
        String oneLine = value.toString().replace('\r', ' ').replace('\n', ' ');
        head.append(name).append(": ").append(oneLine).append("\r\n");
    }
}
