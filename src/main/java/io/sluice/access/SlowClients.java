package io.sluice.access;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Runs Tomcat on the {@link PacedProtocol}. */
@Component
final class SlowClients implements WebServerFactoryCustomizer<TomcatServletWebServerFactory> {
    private final List<PacedProtocol> protocols = new CopyOnWriteArrayList<>();

    @Override
    public void customize(TomcatServletWebServerFactory tomcat) {
        tomcat.setProtocol(PacedProtocol.class.getName());
        tomcat.addConnectorCustomizers(connector -> protocols.add((PacedProtocol) connector.getProtocolHandler()));
    }

    @Scheduled(fixedDelay = 1_000)
    void cutOff() {
        protocols.forEach(PacedProtocol::cutOffLateBodies);
    }
}
