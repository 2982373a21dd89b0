package io.sluice.lock;

import static io.sluice.lock.TestLock.expiry;
import static io.sluice.lock.TestLock.json;
import static io.sluice.lock.TestLock.newLease;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.JarServer;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** One story for all that must outlast SIGKILL, since each restart takes seconds. */
class LockCrashIT {
    @ParameterizedTest
    @EnumSource(StoreKind.class)
    @Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void locksAndFencesOutlastTwoCrashes(StoreKind kind) {
        TestStore store = new TestStore(kind);
        try (JarServer server = JarServer.start(store)) {
            Api api = server.api();
            long lastFence = lockAndRelease100000Keys(api);
            assertThat(store.rowsIn("lock_holds")).isZero();

            TestLock lasting = TestLock.fresh(api);
            TestLock expiring = TestLock.fresh(api);
            Answer holder = lasting.take("{'ttl': '1h'}");
            Answer vanished = expiring.take("{'ttl': '10s'}");
            try (FencedRegister register = new FencedRegister(TestLock.fresh(api))) {
                for (int crash = 0; crash < 2; crash++) {
                    register.awaitMoreHistory();
                    try (var _ = lasting.queueRaw("{'wait': '5m'}")) {
                        server.killAndRestart();
                    }
                    assertThat(lasting.acquire("{}").expect(409).text("/holders/0/expiresAt"))
                            .isEqualTo(holder.text("/expiresAt"));
                    lasting.awaitWaiting(0);
                }
                register.awaitMoreHistory();
                register.close();

                assertThat(register.lostWithoutFence())
                        .as("updates lost with no fence check")
                        .isPositive();
                assertThat(register.lostWithFence())
                        .as("updates lost with the fence check")
                        .isZero();
            }

            assertThat(expiry(expiring.take("{'wait': '1m', 'ttl': '1m'}")).minusSeconds(60))
                    .isAfterOrEqualTo(expiry(vanished));
            assertThat(new TestLock(api, "many/0/0").take("{}").number("/fence"))
                    .isGreaterThan(lastFence);
            api.with("Lease-Id", newLease()).delete(lasting.path()).expectProblem(409, "lease-lost");
            lasting.release(holder).expect(204);
            lasting.take("{}");
        }
    }

    /** Returns the highest fence. */
    private static long lockAndRelease100000Keys(Api api) {
        var clients = IntStream.range(0, 8)
                .mapToObj(client -> api.async(_ -> {
                    long fence = 0;
                    for (int round = 0; round < 200; round++) {
                        int group = client * 200 + round;
                        String keys = IntStream.range(0, 64)
                                .mapToObj(i -> "'many/" + group + "/" + i + "'")
                                .collect(joining(","));
                        Answer grant = api.post("/locks", json("{'ttl': '1h', 'keys': [" + keys + "]}"))
                                .expect(201);
                        api.with("Lease-Id", grant.text("/lease"))
                                .delete("/locks")
                                .expect(204);
                        fence = grant.number("/fence");
                    }
                    return fence;
                }))
                .toList();
        return clients.stream().mapToLong(CompletableFuture::join).max().orElseThrow();
    }
}
