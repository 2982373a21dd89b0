package io.sluice.web.tomcat;

import jakarta.servlet.ServletException;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;
import org.springframework.http.HttpHeaders;

/**
 * Sends the answer, and lets other threads run before Tomcat looks for the connection's next request. On a busy server
 * that has often come by then, and is served on the same thread. Otherwise the connection goes back to Tomcat's poller,
 * which costs several system calls and a new thread.
 *
 * <p>Yielding alone is not fair. The JDK's scheduler stays with one queue of threads until it is empty, so threads that
 * only yield would starve all others. So a connection goes back to the poller now and then. One whose client sends
 * requests without waiting for answers would never go back, and sleeps instead.
 */
final class NextRequestValve extends ValveBase {
    private static final int MOST_IN_A_ROW = 16;
    private static final long PAUSE_IF_PIPELINED = TimeUnit.MILLISECONDS.toNanos(1);

    NextRequestValve() {
        super(true);
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
    public void invoke(Request request, Response response) throws IOException, ServletException {
        boolean pipelined = isFollowedByAnother(request);
        getNext().invoke(request, response);
        if (request.isAsync() || ParkingProtocol.isCurrentParked()) {
            return;
        }
        if (pipelined) {
            response.finishResponse();
            LockSupport.parkNanos(PAUSE_IF_PIPELINED);
        } else if (mayKeepThread(request)) {
            response.finishResponse();
            Thread.yield();
        }
    }

    /** It must be asked before the body is read. Where a chunked body ends is not known by then. */
    private static boolean isFollowedByAnother(Request request) {
        return ParkingProtocol.unreadBytesOfCurrent() > Math.max(0, request.getContentLengthLong())
                && request.getHeader(HttpHeaders.TRANSFER_ENCODING) == null;
    }

    private static boolean mayKeepThread(Request request) {
        int served = request.getCoyoteRequest().getRequestProcessor().getRequestCount();
        return served % MOST_IN_A_ROW != 0
                && request.getConnector().getProtocolHandler() instanceof PermitTakingProtocol protocol
                && protocol.mayKeepPermit();
    }
}
