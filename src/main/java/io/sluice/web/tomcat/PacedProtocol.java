package io.sluice.web.tomcat;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.coyote.Processor;
import org.apache.coyote.Request;
import org.apache.tomcat.util.net.AbstractEndpoint.Handler.SocketState;
import org.apache.tomcat.util.net.NioEndpoint.NioSocketWrapper;
import org.apache.tomcat.util.net.SocketWrapperBase;

/**
 * Disconnects clients that are too slow. Tomcat's connection timeout restarts with every byte, so a client with no
 * token could hold a connection for days. Here a request has that time in total, and earns more as its body arrives.
 * Nor can slow clients together take all the {@link RequestPermits}, or fill the heap with half-read requests.
 *
 * <p>A servlet filter could not do this: Tomcat reads the headers before any filter, and a refused request's body
 * after. The class is public because Tomcat instantiates it by name.
 */
public final class PacedProtocol extends PermitTakingProtocol {
    private static final int SLOWEST_BYTES_A_SECOND = 500;
    private static final int STALLED_AFTER_MILLIS = 1_000;
    private static final int MOST_STALLED = RequestPermits.COUNT / 2;
    private static final int MOST_BEGUN = RequestPermits.COUNT * 2;

    /** The requests that hold buffers: those being served, and those whose headers have only partly arrived. */
    private final Map<Request, NioSocketWrapper> begun = new ConcurrentHashMap<>();

    private record Stalled(NioSocketWrapper socket, long bytesMoved) {}

    @Override
    protected Processor createProcessor() {
        return new ParkingProcessor() {
            @Override
            public SocketState service(SocketWrapperBase<?> socket) throws IOException {
                begun.put(request, (NioSocketWrapper) socket);
                boolean awaitsHeaders = false;
                try {
                    SocketState state = super.service(socket);
                    if (state != SocketState.LONG || isAsync()) {
                        return state;
                    }
                    awaitsHeaders = !isOverdue(request) && begun.size() <= MOST_BEGUN;
                    return awaitsHeaders ? state : SocketState.CLOSED;
                } finally {
                    if (!awaitsHeaders) {
                        begun.remove(request);
                    }
                }
            }
        };
    }

    /** Ends only requests that are waiting for their client. One that Sluice is slow to answer is left alone. */
    void cutOffSlowClients() {
        List<Stalled> stalled = new ArrayList<>();
        begun.forEach((request, socket) -> {
            if (socket.isClosed()) {
                begun.remove(request, socket);
                return;
            }
            if (isOverdue(request)) {
                socket.setReadTimeout(1);
            }
            boolean waitsForClient = socket.interestOps() != 0;
            if (waitsForClient && ageMillis(request) > STALLED_AFTER_MILLIS) {
                stalled.add(new Stalled(
                        socket, request.getBytesRead() + request.getResponse().getContentWritten()));
            }
        });
        stalled.stream()
                .sorted(Comparator.comparingLong(Stalled::bytesMoved).reversed())
                .skip(MOST_STALLED)
                .forEach(surplus -> hangUp(surplus.socket()));
    }

    /** Unlike a close, this wakes the thread that is blocked on the socket. */
    private void hangUp(NioSocketWrapper socket) {
        SocketChannel channel = socket.getSocket().getIOChannel();
        try {
            // Checked after getting the channel, since Tomcat reuses a closed socket's parts for other connections.
            if (!socket.isClosed()) {
                channel.shutdownOutput().shutdownInput();
            }
        } catch (IOException e) {
            getLog().debug("A slow client has left by itself", e);
        }
    }

    private boolean isOverdue(Request request) {
        long allowedMillis = getConnectionTimeout() + request.getBytesRead() * 1_000 / SLOWEST_BYTES_A_SECOND;
        return getConnectionTimeout() > 0 && ageMillis(request) > allowedMillis;
    }

    private static long ageMillis(Request request) {
        long start = request.getStartTimeNanos();
        return start == -1 ? 0 : TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
    }
}
