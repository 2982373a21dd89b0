package io.sluice.web.tomcat;

import static io.sluice.testing.RawConnection.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.RawConnection;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BusyConnectionsTest {
    /** Its lease is malformed, so it is refused without waiting for the store, and its thread never blocks. */
    private static final String QUICK = request("DELETE", "/locks/busy", "", "Lease-Id: x");

    private static final String LAST = request("GET", "/nothing", "", "Connection: close");

    private final int port = Server.shared(StoreKind.SQLITE).port();
    private final List<Socket> sockets = new ArrayList<>();

    /** Virtual threads would compete with the server's. */
    @AutoClose
    private final ExecutorService threads = Executors.newCachedThreadPool();

    @Test
    void othersAreServedBeforeLongPipelinesEnd() throws IOException {
        byte[] requests = (QUICK.repeat(20_000) + LAST).getBytes(UTF_8);
        try (RawConnection other = new RawConnection(port)) {
            other.send(QUICK).read();
            List<Future<?>> pipelines = new ArrayList<>();
            for (int i = 0; i < 2 * Runtime.getRuntime().availableProcessors(); i++) {
                pipelines.add(pipeline(requests));
            }

            for (int i = 0; i < 100; i++) {
                other.send(request("DELETE", "/locks/other", "", "Lease-Id: a-lease-that-holds-nothing"))
                        .read()
                        .expectProblem(409, "lease-lost");
            }

            assertThat(pipelines).noneMatch(Future::isDone);
        } finally {
            for (Socket socket : sockets) {
                socket.close();
            }
        }
    }

    /** Sends them all without waiting for answers. The future is done once the last is answered. */
    private Future<?> pipeline(byte[] requests) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
        sockets.add(socket);
        var _ = threads.submit(() -> {
            socket.getOutputStream().write(requests);
            return null;
        });
        return threads.submit(() -> socket.getInputStream().transferTo(OutputStream.nullOutputStream()));
    }
}
