package io.sluice.web.tomcat;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.core.StandardHost;
import org.apache.tomcat.util.buf.EncodedSolidusHandling;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.web.WebEndpointProperties;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.core.annotation.Order;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Fits Tomcat to many idle connections in a small heap. What Boot has settings for is in application.yaml. */
@Component
@Order(1) // After Boot's own.
final class TomcatSetup implements WebServerFactoryCustomizer<TomcatServletWebServerFactory> {
    private final List<PacedProtocol> protocols = new CopyOnWriteArrayList<>();
    private final ObjectProvider<ProblemValve.ProblemWriter> problems;
    private final ConnectionLimit connections;
    private final WebEndpointProperties actuator;

    TomcatSetup(
            ObjectProvider<ProblemValve.ProblemWriter> problems,
            ConnectionLimit connections,
            WebEndpointProperties actuator) {
        this.problems = problems;
        this.connections = connections;
        this.actuator = actuator;
    }

    @Override
    public void customize(TomcatServletWebServerFactory tomcat) {
        if (tomcat.getHttp2() != null && tomcat.getHttp2().isEnabled()) {
            throw new FailureAnalyzedException(
                    "server.http2.enabled is set, but a request can wait for a lock or a batch only over HTTP/1.",
                    "Remove the setting. A proxy in front of Sluice can speak HTTP/2 to the callers.");
        }
        tomcat.setProtocol(PacedProtocol.class.getName());
        UrgentRequests urgentRequests = new UrgentRequests(tomcat.getContextPath(), actuator.getBasePath());
        tomcat.addConnectorCustomizers(connector -> tune(connector, urgentRequests));
        tomcat.addEngineValves(new NextRequestValve(), new BodyDrainValve());
        tomcat.addContextCustomizers(context -> {
            StandardHost host = (StandardHost) context.getParent();
            host.setErrorReportValveClass(ProblemValve.class.getName());
            host.getPipeline().addValve(new ProblemValve(problems.getObject()));
        });
    }

    private void tune(Connector connector, UrgentRequests urgentRequests) {
        connector.setEncodedSolidusHandling(EncodedSolidusHandling.DECODE.getValue());
        // Small, because every open connection keeps these two buffers. They limit neither headers nor bodies.
        connector.setProperty("socket.appReadBufSize", "2048");
        connector.setProperty("socket.appWriteBufSize", "4096");
        PacedProtocol protocol = (PacedProtocol) connector.getProtocolHandler();
        protocol.serveWithPermits(urgentRequests);
        protocol.setMaxConnections(connections.all());
        protocols.add(protocol);
    }

    @Scheduled(fixedDelay = 250)
    void cutOffSlowClients() {
        protocols.forEach(PacedProtocol::cutOffSlowClients);
    }
}
