package io.sluice.web.tomcat;

import io.sluice.common.LongWork;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import org.apache.catalina.connector.InputBuffer;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;
import org.apache.coyote.ActionCode;
import org.springframework.http.HttpStatus;

/**
 * When a request is answered before its body has been read, discards the rest for a while before closing. Closing a
 * socket with unread input resets it, and a client that sends everything before it reads would never see the refusal.
 * Tomcat's own draining stops at 2 MB, and has no time limit.
 */
final class BodyDrainValve extends ValveBase {
    private static final Duration LONGEST = Duration.ofSeconds(10);

    /** Anyone can announce a body and send none, so only some request permits and threads may be spent on this. */
    private final Semaphore draining = new Semaphore(Math.min(RequestPermits.COUNT / 4, 256));

    BodyDrainValve() {
        super(true);
    }

    @Override
    public void invoke(Request request, Response response) throws IOException, ServletException {
        getNext().invoke(request, response);
        org.apache.coyote.Request input = request.getCoyoteRequest();
        if (!input.isFinished() && !request.isAsync()) {
            response.finishResponse();
            if (response.getStatus() == HttpStatus.REQUEST_TIMEOUT.value() || !drain(input)) {
                input.action(ActionCode.DISABLE_SWALLOW_INPUT, null);
            }
        }
    }

    /** Returns whether the body ended. */
    private boolean drain(org.apache.coyote.Request input) {
        if (!draining.tryAcquire()) {
            return false;
        }
        try {
            return LongWork.call(() -> readToEnd(input));
        } catch (IOException clientLeft) {
            return false;
        } finally {
            draining.release();
        }
    }

    private static boolean readToEnd(org.apache.coyote.Request input) throws IOException {
        long deadline = System.nanoTime() + LONGEST.toNanos();
        InputBuffer discard = new InputBuffer(input);
        while (System.nanoTime() - deadline < 0) {
            if (input.doRead(discard) < 0) {
                return true;
            }
        }
        return false;
    }
}
