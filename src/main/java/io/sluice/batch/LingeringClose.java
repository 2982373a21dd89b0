package io.sluice.batch;

import jakarta.servlet.ServletException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;
import org.apache.coyote.ActionCode;
import org.apache.tomcat.util.net.ApplicationBufferHandler;
import org.springframework.boot.tomcat.ConfigurableTomcatWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/**
 * After refusing a request in mid-body, reads on for a while before hanging up. Closing a socket with unread input
 * resets it, and a client that sends all before it reads would then never see the refusal. Tomcat's own swallowing
 * stops at 2 MB, and has no limit in time.
 */
@Component
final class LingeringClose extends ValveBase implements WebServerFactoryCustomizer<ConfigurableTomcatWebServerFactory> {
    private static final Duration LONGEST = Duration.ofSeconds(10);

    LingeringClose() {
        super(true);
    }

    @Override
    public void customize(ConfigurableTomcatWebServerFactory tomcat) {
        tomcat.addEngineValves(this);
    }

    @Override
    public void invoke(Request request, Response response) throws IOException, ServletException {
        getNext().invoke(request, response);
        org.apache.coyote.Request input = request.getCoyoteRequest();
        if (response.getStatus() >= 400 && !request.isAsync() && !input.isFinished()) {
            response.finishResponse();
            if (response.getStatus() == HttpStatus.REQUEST_TIMEOUT.value() || !discardRest(input)) {
                input.action(ActionCode.DISABLE_SWALLOW_INPUT, null);
            }
        }
    }

    /** Returns whether the body ended. */
    private static boolean discardRest(org.apache.coyote.Request input) {
        long deadline = System.nanoTime() + LONGEST.toNanos();
        Discard discard = new Discard();
        try {
            while (System.nanoTime() - deadline < 0 && input.getBytesRead() <= 2 * Upload.MAX_BYTES) {
                if (input.doRead(discard) < 0) {
                    return true;
                }
            }
            return false;
        } catch (IOException clientLeft) {
            return false;
        }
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
