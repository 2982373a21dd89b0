package io.sluice.web.tomcat;

import io.sluice.testing.Api;
import io.sluice.testing.JarServer;
import io.sluice.testing.RawConnection;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The server's 256 MB heap gives it 512 permits, and no timeout frees one while a test runs. */
class SilentClientsIT {
    private static final String SECRET = "root-5f0c9a1e7b3d2c84";
    private static final JarServer SERVER = JarServer.start(
            new TestStore(StoreKind.SQLITE),
            "--server.tomcat.connection-timeout=1h",
            "--sluice.tokens.root.secret=" + SECRET,
            "--sluice.tokens.root.scopes=admin");

    private final Api api = SERVER.api().with("Authorization", "Bearer " + SECRET);

    @AfterAll
    static void stop() {
        SERVER.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "POST /locks/refused HTTP/1.1",
                "GET /actuator/health/liveness HTTP/1.1",
                "OPTIONS * HTTP/1.1",
                "POST /locks/read HTTP/1.1\r\nAuthorization: Bearer " + SECRET
            })
    void bodiesThatNeverComeDoNotKeepARenewalOut(String start) {
        renewAmid(700, start + "\r\nHost: localhost\r\nContent-Length: 100\r\n\r\n");
    }

    @Test
    void answersThatAreNeverReadDoNotKeepARenewalOut() {
        renewAmid(550, "GET /swagger-ui/swagger-ui-bundle.js HTTP/1.1\r\nHost: localhost\r\n\r\n".repeat(4));
    }

    @Test
    void headersThatNeverEndDoNotFillTheHeap() {
        renewAmid(12_000, "POST /locks/unfinished HTTP/1.1\r\nHost: localhost\r\n");
    }

    private void renewAmid(int clients, String lastWords) {
        String lease = "outlasts-the-silent-ones";
        api.post("/locks/renewed", "{\"ttl\": \"1h\", \"lease\": \"%s\"}".formatted(lease))
                .expect(201);
        List<RawConnection> silent = new ArrayList<>();
        try {
            for (int i = 0; i < clients; i++) {
                silent.add(new RawConnection(SERVER.port()).send(lastWords));
            }
            // A new connection, so that it is served after all of theirs.
            try (RawConnection holder = new RawConnection(SERVER.port())) {
                holder.send(RawConnection.request(
                                "PATCH", "/locks/renewed", "", "Authorization: Bearer " + SECRET, "Lease-Id: " + lease))
                        .read()
                        .expect(200);
            }
        } finally {
            silent.forEach(RawConnection::close);
        }
    }
}
