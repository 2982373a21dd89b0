package io.sluice.lock;

import static io.sluice.lock.TestLock.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.JarServer;
import io.sluice.testing.Programs;
import io.sluice.testing.RawConnection;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class CrowdIT {
    private static final int WAITERS = 10_000;
    private static final String SECRET = "crowd-5f0c9a1e7b3d2c84";

    /** The server has a 256 MB heap, and exits if that runs out. */
    @Test
    @Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void tenThousandWaitersFitAndLetReleasesInAndAreAnsweredAtShutdown() {
        List<RawConnection> crowd = new ArrayList<>();
        TestStore store = new TestStore(StoreKind.SQLITE);
        try (JarServer server = JarServer.start(
                        store, "--sluice.tokens.crowd.secret=" + SECRET, "--sluice.tokens.crowd.scopes=locks");
                RawConnection idle = new RawConnection(server.port())) {
            TestLock lock = TestLock.fresh(server.api().with("Authorization", "Bearer " + SECRET));
            Answer holder = lock.take("{'ttl': '1h'}");
            var first = lock.queue("{'wait': '5m', 'ttl': '1h'}");
            String request = RawConnection.request(
                    "POST",
                    lock.path(),
                    json("{'wait': '5m'}"),
                    "Authorization: Bearer " + SECRET,
                    "X-Padding: " + "x".repeat(2_000));
            for (int i = 1; i < WAITERS; i++) {
                crowd.add(lock.connect());
            }
            crowd.forEach(waiter -> waiter.send(request));
            lock.awaitWaiting(WAITERS);
            assertThat(liveMegabytes(server))
                    .as("the heap in use, which must leave room for batches")
                    .isLessThan(165);

            lock.acquire("{'wait': '1m'}").expectProblem(429, "too-many-waiters");
            lock.release(holder).expect(204);
            first.join().expect(201);

            List<RawConnection> leaving = crowd.subList(0, WAITERS / 2);
            leaving.forEach(RawConnection::close);
            leaving.clear();
            lock.awaitWaiting(crowd.size());

            server.stop();
            crowd.forEach(waiter -> assertThat(
                            waiter.read().expectProblem(503, "stopping").header("Retry-After"))
                    .isEqualTo("1"));
            assertThat(idle.ends()).isTrue();
            assertThat(store.rowsIn("lock_waiters")).isZero();
            assertThat(server.log()).contains("Graceful shutdown complete").doesNotContain("ERROR");
        } finally {
            crowd.forEach(RawConnection::close);
        }
    }

    private static long liveMegabytes(JarServer server) {
        String jcmd = Path.of(JarServer.JAVA).resolveSibling("jcmd").toString();
        String histogram = Programs.run(
                        List.of(jcmd, String.valueOf(server.process().pid()), "GC.class_histogram"))
                .strip();
        return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1)) >> 20;
    }
}
