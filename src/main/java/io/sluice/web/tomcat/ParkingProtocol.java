package io.sluice.web.tomcat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.coyote.ActionCode;
import org.apache.coyote.UpgradeToken;
import org.apache.coyote.http11.Http11NioProtocol;
import org.apache.coyote.http11.Http11Processor;
import org.apache.tomcat.util.net.AbstractEndpoint.Handler.SocketState;
import org.apache.tomcat.util.net.ApplicationBufferHandler;
import org.apache.tomcat.util.net.NioEndpoint.NioSocketWrapper;
import org.apache.tomcat.util.net.SocketWrapperBase;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/**
 * Tomcat's HTTP/1.1, plus a way to end a request without answering it yet. Tomcat then treats the connection as idle,
 * and a {@link ParkedConnection} writes the answer later.
 *
 * <p>An asynchronous servlet request would not do: it keeps about 100 KB of buffers that no setting shrinks, and is not
 * told when its client leaves.
 */
public abstract class ParkingProtocol extends Http11NioProtocol {
    private static final ScopedValue<ParkingProcessor> CURRENT = ScopedValue.newInstance();

    private final Map<SocketWrapperBase<?>, ParkedConnection> parked = new ConcurrentHashMap<>();

    /**
     * Takes the connection of this thread's request. Whatever is then written to its response is dropped.
     *
     * @param onLeft told, on one of Tomcat's threads, if the client goes away
     */
    public static ParkedConnection parkCurrent(Runnable onLeft) {
        return CURRENT.get().park(onLeft);
    }

    static boolean isCurrentParked() {
        return CURRENT.get().parking != null;
    }

    /** How much this thread's connection has received that no request has read yet. */
    static int unreadBytesOfCurrent() {
        return CURRENT.get().unreadBytes();
    }

    boolean isParked(SocketWrapperBase<?> socket) {
        return parked.containsKey(socket);
    }

    /** A lambda made inside the processor would keep it and its buffers in the heap while the connection is parked. */
    private Runnable unparking(SocketWrapperBase<?> socket) {
        return () -> parked.remove(socket);
    }

    class ParkingProcessor extends Http11Processor {
        private @Nullable ParkedConnection parking;

        ParkingProcessor() {
            super(ParkingProtocol.this, ParkingProtocol.this.getAdapter());
        }

        @Override
        public SocketState service(SocketWrapperBase<?> socket) throws IOException {
            ParkedConnection waiting = parked.get(socket);
            if (waiting != null) {
                return waiting.isClientThere() ? SocketState.OPEN : SocketState.CLOSED;
            }
            SocketState state = SocketState.CLOSED;
            try {
                state = ScopedValue.where(CURRENT, this).call(() -> super.service(socket));
            } finally {
                if (parking != null) {
                    state = handOver(parking, state);
                    parking = null;
                }
            }
            if (state == SocketState.OPEN) {
                // Otherwise an idle connection keeps the buffers of the processor that last served it.
                socket.setAppReadBufHandler(ApplicationBufferHandler.EMPTY);
            }
            return state;
        }

        private SocketState handOver(ParkedConnection connection, SocketState state) {
            if (state != SocketState.UPGRADING) {
                connection.drop();
                return SocketState.CLOSED;
            }
            if (unreadBytes() > 0) {
                connection.closeAfterAnswer();
            }
            socketWrapper.setReadTimeout(-1);
            return SocketState.OPEN;
        }

        private int unreadBytes() {
            ByteBuffer unread = getLeftoverInput();
            return unread == null ? 0 : unread.remaining();
        }

        private ParkedConnection park(Runnable onLeft) {
            NioSocketWrapper socket = (NioSocketWrapper) socketWrapper;
            ParkedConnection connection =
                    new ParkedConnection(socket, request, response, getKeepAliveTimeout(), onLeft, unparking(socket));
            parked.put(socket, connection);
            parking = connection;
            response.setStatus(HttpStatus.ACCEPTED.value()); // Never sent, but logged.
            response.setCommitted(true);
            // Only so that Tomcat neither reads a next request nor closes the connection. No upgrade follows.
            request.action(ActionCode.UPGRADE, new UpgradeToken(null, null, null, "parked"));
            return connection;
        }
    }
}
