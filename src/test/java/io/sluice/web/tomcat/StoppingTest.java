package io.sluice.web.tomcat;

import static io.sluice.testing.RawConnection.request;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.RawConnection;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.catalina.connector.Connector;
import org.junit.jupiter.api.Test;
import org.springframework.boot.tomcat.TomcatWebServer;

/** A 4xx would tell a client to give up, when it only has to wait for the next start. */
class StoppingTest {
    private static final int POLLERS = 4;
    private static final int MOST_PAUSES = 1_000;

    /** Empty lines are allowed before a request. They keep Tomcat longer at the point where a stop is hard to meet. */
    private static final String POLL = "\r\n".repeat(3_500) + request("GET", "/locks/free", "");

    private final ExecutorService threads = Executors.newCachedThreadPool();

    @Test
    void aValidRequestThatMeetsAStopIsToldSoOrDisconnected() throws Exception {
        List<Answer> refusals = new ArrayList<>();
        try (threads;
                Server server = new Server(new TestStore(StoreKind.SQLITE))) {
            Connector connector =
                    ((TomcatWebServer) server.webServer()).getTomcat().getConnector();
            // A stop begins with a pause. That can be undone, so one server can meet it many times.
            for (int i = 0; i < MOST_PAUSES && refusals.size() < 3; i++) {
                refusals.addAll(pollAcross(connector::pause, server.port()));
                connector.resume();
            }
            refusals.addAll(pollAcross(server::close, server.port()));
        }
        assertThat(refusals).isNotEmpty().allSatisfy(answer -> answer.expectProblem(503, "stopping"));
    }

    private List<Answer> pollAcross(Runnable stop, int port) throws Exception {
        List<Future<Optional<Answer>>> pollers = new ArrayList<>();
        for (int i = 0; i < POLLERS; i++) {
            RawConnection connection = new RawConnection(port);
            connection.send(POLL).read().expectProblem(404, "lock-not-found");
            pollers.add(threads.submit(() -> pollUntilRefused(connection)));
        }
        stop.run();
        List<Answer> refusals = new ArrayList<>();
        for (Future<Optional<Answer>> poller : pollers) {
            poller.get().ifPresent(refusals::add);
        }
        return refusals;
    }

    /** Empty if the connection was closed without an answer. */
    private static Optional<Answer> pollUntilRefused(RawConnection connection) {
        try (connection) {
            Answer answer = connection.send(POLL).read();
            while (answer.body().contains("lock-not-found")) {
                answer = connection.send(POLL).read();
            }
            return Optional.of(answer);
        } catch (UncheckedIOException closed) {
            return Optional.empty();
        }
    }
}
