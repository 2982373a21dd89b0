package io.sluice.web.tomcat;

import io.sluice.common.LongWork;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;
import org.apache.coyote.ActionCode;
import org.apache.tomcat.util.net.ApplicationBufferHandler;
import org.springframework.http.HttpStatus;

/**
 * After answering a request in mid-body, reads on for a while before hanging up. Closing a socket with unread input
 * resets it, and a client that sends all before it reads would then never see the refusal. Tomcat's own swallowing
 * stops at 2 MB, and has no limit in time.
 */
final class LingeringClose extends ValveBase {
    private static final Duration LONGEST = Duration.ofSeconds(10);

    /** Anyone can announce a body and send none, so only some turns and threads may be spent on this. */
    private final Semaphore room = new Semaphore(Math.min(RequestTurns.COUNT / 4, 256));

    LingeringClose() {
        super(true);
    }

    @Override
    public void invoke(Request request, Response response) throws IOException, ServletException {
        getNext().invoke(request, response);
        org.apache.coyote.Request input = request.getCoyoteRequest();
        if (!input.isFinished() && !request.isAsync()) {
            response.finishResponse();
            if (response.getStatus() == HttpStatus.REQUEST_TIMEOUT.value() || !discardRest(input)) {
                input.action(ActionCode.DISABLE_SWALLOW_INPUT, null);
            }
        }
    }

    /** Returns whether the body ended. */
    private boolean discardRest(org.apache.coyote.Request input) {
        if (!room.tryAcquire()) {
            return false;
        }
        try {
            return LongWork.call(() -> readToEnd(input));
        } catch (IOException clientLeft) {
            return false;
        } finally {
            room.release();
        }
    }

    private static boolean readToEnd(org.apache.coyote.Request input) throws IOException {
        long deadline = System.nanoTime() + LONGEST.toNanos();
        Discard discard = new Discard();
        while (System.nanoTime() - deadline < 0) {
            if (input.doRead(discard) < 0) {
                return true;
            }
        }
        return false;
    }

    private static final class Discard implements ApplicationBufferHandler {
        private ByteBuffer buffer = EMPTY_BUFFER;

        @Override
        public void setByteBuffer(ByteBuffer buffer) {
            this.buffer = buffer;
        }

        @Override
        public ByteBuffer getByteBuffer() {
            return buffer;
        }

        @Override
        public void expand(int size) {}
    }
}
