package io.sluice.web;

import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.core.StandardHost;
import org.apache.tomcat.util.buf.EncodedSolidusHandling;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;

/** Fits Tomcat to many idle connections in a small heap. What Boot has settings for is in application.yaml. */
@Component
@Order(1) // After Boot's own, and before any that extends the protocol.
final class TomcatSetup implements WebServerFactoryCustomizer<TomcatServletWebServerFactory> {
    /** A request that is being served has about 100 KB of buffers, so all of them get about a fifth of the heap. */
    private static final int HEAP_A_REQUEST = 512 * 1024;

    private final ObjectProvider<Problems> problems;

    TomcatSetup(ObjectProvider<Problems> problems) {
        this.problems = problems;
    }

    @Override
    public void customize(TomcatServletWebServerFactory tomcat) {
        tomcat.setProtocol(ParkingProtocol.class.getName());
        tomcat.addConnectorCustomizers(TomcatSetup::tune);
        tomcat.addContextCustomizers(context -> {
            StandardHost host = (StandardHost) context.getParent();
            host.setErrorReportValveClass(ProblemValve.class.getName());
            host.getPipeline().addValve(new ProblemValve(problems.getObject()));
        });
    }

    private static void tune(Connector connector) {
        connector.setEncodedSolidusHandling(EncodedSolidusHandling.DECODE.getValue());
        // Every connection keeps these two, parked or not. They limit neither headers nor bodies.
        connector.setProperty("socket.appReadBufSize", "2048");
        connector.setProperty("socket.appWriteBufSize", "4096");
        connector
                .getProtocolHandler()
                .setExecutor(inTurn(Math.clamp(Runtime.getRuntime().maxMemory() / HEAP_A_REQUEST, 64, 100_000)));
    }

    /** Virtual threads, of which only so many run. The rest wait in order, before Tomcat has given them buffers. */
    private static Executor inTurn(int atOnce) {
        Semaphore turns = new Semaphore(atOnce, true);
        ThreadFactory threads = Thread.ofVirtual().name("http").factory();
        return task -> threads.newThread(() -> {
                    turns.acquireUninterruptibly();
                    try {
                        task.run();
                    } finally {
                        turns.release();
                    }
                })
                .start();
    }
}
