package io.sluice.web.tomcat;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.web.server.Ssl;
import org.springframework.boot.web.server.autoconfigure.ServerProperties;
import org.springframework.stereotype.Component;

/** How many connections may be open: as configured, or with TLS as many as the heap bears. */
@Component
public final class ConnectionLimit {
    /** An idle TLS connection has about 70 KB of buffers, so this lets them take about a third of the heap. */
    private static final int HEAP_A_TLS_CONNECTION = 192 * 1024;

    private final int all;

    @Autowired
    ConnectionLimit(@Value("${server.tomcat.max-connections}") int configured, ServerProperties server) {
        this(configured, Ssl.isEnabled(server.getSsl()), Runtime.getRuntime().maxMemory());
    }

    ConnectionLimit(int configured, boolean tls, long heapBytes) {
        int wanted = configured < 0 ? Integer.MAX_VALUE : configured;
        all = tls ? (int) Math.min(wanted, heapBytes / HEAP_A_TLS_CONNECTION) : wanted;
    }

    int all() {
        return all;
    }

    /** How many may be parked. A quarter are kept for requests that do not wait, such as releases. */
    public int parked() {
        return all - all / 4;
    }
}
