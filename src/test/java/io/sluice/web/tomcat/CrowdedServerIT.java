package io.sluice.web.tomcat;

import static io.sluice.testing.RawConnection.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeout;

import io.sluice.testing.Answer;
import io.sluice.testing.JarServer;
import io.sluice.testing.RawConnection;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The server's 256 MB heap gives it 512 ordinary permits, and each crowd here is larger. */
class CrowdedServerIT {
    private static final TestStore STORE = new TestStore(StoreKind.SQLITE);
    private static final JarServer SERVER = JarServer.start(STORE, "--sluice.max-uploads=1");
    private static final String PROBE = "GET /actuator/health/liveness HTTP/1.0\r\n\r\n";

    private final List<RawConnection> crowd = new ArrayList<>();

    @AfterEach
    void disperse() {
        crowd.forEach(RawConnection::close);
    }

    @AfterAll
    static void stop() {
        SERVER.close();
    }

    @Test
    void uploadsThatWaitKeepNobodyElseOut() {
        String upload = request("POST", "/batches?dryRun=true", """
                {"function": {"type": "sleep", "duration": "0s"}, "items": ["%s"]}""".formatted("x".repeat(17_000)));
        for (int i = 0; i < 700; i++) {
            join(upload.substring(0, upload.length() - 1));
        }

        // An upload waits for 30 s, and getting in by outlasting the crowd does not count.
        assertTimeout(Duration.ofSeconds(25), () -> {
            String lease =
                    ask(request("POST", "/locks/amid-uploads", "")).expect(201).text("/lease");
            ask(request("PATCH", "/locks/amid-uploads", "", "Lease-Id: " + lease))
                    .expect(200);
            ask(request("DELETE", "/locks/amid-uploads", "", "Lease-Id: " + lease))
                    .expect(204);
            ask(PROBE).expect(200);
        });
        assertThat(crowd).filteredOn(client -> !client.hasAnswer()).hasSizeGreaterThan(200);
    }

    @Test
    void requestsThatHangOnTheStoreKeepNoRenewalOrProbeOut() throws SQLException {
        // The first of each kind is slow, which must not use up the time that a write waits for the store.
        askUrgently();
        try (Connection other = DriverManager.getConnection(STORE.url());
                Statement statement = other.createStatement()) {
            statement.execute("BEGIN IMMEDIATE");
            for (int i = 0; i < 700; i++) {
                join(request("POST", "/locks/hung-" + i, ""));
            }
            askUrgently();

            for (int i = 0; i < 200; i++) {
                join(request("PATCH", "/locks/hung-" + i, "", "Lease-Id: a-lease-of-twenty-letters"));
            }
            ask(PROBE).expect(200);

            assertThat(crowd).noneMatch(RawConnection::hasAnswer);
        }
    }

    /** Without a lease these need no store, so their refusal shows that they got in. */
    private static void askUrgently() {
        ask(request("PATCH", "/locks/held", "")).expectProblem(400, "invalid-request", "Lease-Id");
        ask(request("DELETE", "/locks", "")).expectProblem(400, "invalid-request", "Lease-Id");
        ask(request("PATCH", "/lock-operations", "{}")).expectProblem(400, "invalid-request", "operations");
        ask(PROBE).expect(200);
    }

    private void join(String text) {
        crowd.add(new RawConnection(SERVER.port()).send(text));
    }

    /** On a new connection, so that it comes after all of the crowd's. */
    private static Answer ask(String text) {
        try (RawConnection connection = new RawConnection(SERVER.port())) {
            return connection.send(text).read();
        }
    }
}
