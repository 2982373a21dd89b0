package io.sluice.web.tomcat;

import jakarta.servlet.ServletException;
import java.io.IOException;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;

/**
 * Sends the answer, and lets other threads run before Tomcat looks for the connection's next request. On a busy server
 * that has often come by then, and is served on the same thread. Otherwise the connection goes back to Tomcat's poller,
 * which costs several system calls and a new thread.
 */
final class NextRequestValve extends ValveBase {
    NextRequestValve() {
        super(true);
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
    public void invoke(Request request, Response response) throws IOException, ServletException {
        getNext().invoke(request, response);
        if (!request.isAsync()
                && request.getConnector().getProtocolHandler() instanceof PermitTakingProtocol protocol
                && protocol.mayKeepPermit()) {
            response.finishResponse();
            Thread.yield();
        }
    }
}
