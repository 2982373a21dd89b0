package io.sluice.web.tomcat;

import static io.sluice.testing.RawConnection.request;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.testing.RawConnection;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TomcatTest {
    private final RawConnection connection =
            new RawConnection(Server.shared(StoreKind.SQLITE).port());

    @AfterEach
    void hangUp() {
        connection.close();
    }

    @Test
    void oneConnectionServesAnyNumberOfRequests() {
        for (int i = 0; i < 150; i++) {
            connection.send(request("GET", "/nothing", "")).read().expectProblem(404, "not-found");
        }
    }

    @Test
    void aMalformedUrlIsAProblem() {
        connection
                .send(request("POST", "/locks/a|b", ""))
                .read()
                .expectProblem(400, "invalid-request", "Percent-encode");
    }

    @Test
    void oversizedHeadersAreAProblem() {
        connection
                .send(request("GET", "/locks", "", "X-Padding: " + "x".repeat(9_000)))
                .read()
                .expectProblem(400, "invalid-request", "too large");
    }

    @Test
    void aHostThatTomcatRefusesIsNamedAsTheCause() {
        connection
                .send("GET /locks HTTP/1.1\r\nHost: my_sluice:8080\r\n\r\n")
                .read()
                .expectProblem(400, "invalid-request", "underscore");
    }

    @Test
    void http2IsRefusedAtStartUp() {
        assertThatThrownBy(() -> new Server(new TestStore(StoreKind.SQLITE), "--server.http2.enabled=true"))
                .hasStackTraceContaining("only over HTTP/1");
    }

    @Test
    void aMethodThatTomcatRefusesIsAProblem() {
        connection.send(request("TRACE", "/locks", "")).read().expectProblem(405, "method-not-allowed");
    }

    @Test
    void thereIsNoErrorPage() {
        connection
                .send(request("GET", "/error", "", "Accept: text/html"))
                .read()
                .expectProblem(404, "not-found");
    }
}
