package io.sluice.access;

import io.sluice.web.ParkingProtocol;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.coyote.Processor;
import org.apache.coyote.Request;
import org.apache.tomcat.util.net.AbstractEndpoint.Handler.SocketState;
import org.apache.tomcat.util.net.SocketWrapperBase;

/**
 * HTTP/1.1 for clients that keep up. Tomcat's connection timeout starts again with every byte, so a client with no
 * token could hold a connection for days. Here a request has that time in all, and more only as its body arrives.
 *
 * <p>This is no servlet filter because Tomcat reads the headers before any, and a refused request's body after.
 */
public final class PacedProtocol extends ParkingProtocol {
    private static final int SLOWEST_BYTES_A_SECOND = 500;

    private final Map<Request, SocketWrapperBase<?>> serving = new ConcurrentHashMap<>();

    @Override
    protected Processor createProcessor() {
        return new ParkingProcessor() {
            @Override
            public SocketState service(SocketWrapperBase<?> socket) throws IOException {
                serving.put(request, socket);
                try {
                    SocketState state = super.service(socket);
                    boolean amidHeaders = state == SocketState.LONG && !isAsync();
                    return amidHeaders && isOverdue(request) ? SocketState.CLOSED : state;
                } finally {
                    serving.remove(request);
                }
            }
        };
    }

    /** Fails the next wait for more of a late body. A request that is only slow to answer waits for none. */
    void cutOffLateBodies() {
        serving.forEach((request, socket) -> {
            if (isOverdue(request)) {
                socket.setReadTimeout(1);
            }
        });
    }

    private boolean isOverdue(Request request) {
        long start = request.getStartTimeNanos();
        long allowedMillis = getConnectionTimeout() + request.getBytesRead() * 1_000 / SLOWEST_BYTES_A_SECOND;
        return start != -1
                && getConnectionTimeout() > 0
                && TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start) > allowedMillis;
    }
}
