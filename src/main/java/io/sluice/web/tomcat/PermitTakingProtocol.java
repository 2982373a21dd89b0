package io.sluice.web.tomcat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.sluice.web.tomcat.RequestPermits.Urgency;
import java.io.IOException;
import java.util.concurrent.ThreadFactory;
import org.apache.tomcat.util.net.NioChannel;
import org.apache.tomcat.util.net.SocketBufferHandler;
import org.apache.tomcat.util.net.SocketEvent;
import org.apache.tomcat.util.net.SocketWrapperBase;
import org.jspecify.annotations.Nullable;

/** Makes a connection wait for one of the {@link RequestPermits}: after its TLS handshake, and before it gets buffers. */
abstract class PermitTakingProtocol extends ParkingProtocol {
    private final RequestPermits permits = new RequestPermits(RequestPermits.COUNT);

    /** Gives each request a virtual thread, on which it waits for its permit. */
    void serveWithPermits(UrgentRequests urgent) {
        ThreadFactory threads = Thread.ofVirtual().name("http").factory();
        setExecutor(task -> threads.newThread(task).start());
        setHandler(new ConnectionHandler<>(this) {
            @Override
            public SocketState process(SocketWrapperBase<NioChannel> socket, SocketEvent event) {
                if (!permits.tryTake()) {
                    boolean mayBeRequest = event == SocketEvent.OPEN_READ && !isParked(socket);
                    Urgency urgency = mayBeRequest ? peek(socket, urgent) : Urgency.INSTANT;
                    if (urgency == null) {
                        socket.registerReadInterest();
                        return SocketState.OPEN;
                    }
                    permits.take(urgency).join();
                }
                try {
                    return super.process(socket, event);
                } finally {
                    permits.giveBack();
                }
            }
        });
        getEndpoint().setHandler(getHandler());
    }

    /** Whether this thread's connection may go on to its next request without making others wait for a permit. */
    boolean mayKeepPermit() {
        return permits.isOneFree();
    }

    /**
     * Looks at the request's first line without consuming it. Null if nothing has come yet, as just after a handshake.
     */
    private static @Nullable Urgency peek(SocketWrapperBase<NioChannel> socket, UrgentRequests urgent) {
        try {
            if (!socket.isReadyForRead()) {
                return null;
            }
        } catch (IOException clientLeft) {
            return Urgency.INSTANT;
        }
        SocketBufferHandler buffers = socket.getSocketBufferHandler();
        buffers.configureReadBufferForRead();
        return urgent.of(ISO_8859_1.decode(buffers.getReadBuffer().duplicate()));
    }
}
