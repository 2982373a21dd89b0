package io.sluice.client;

import static io.sluice.client.testing.Background.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.client.testing.Background;
import io.sluice.client.testing.Link;
import io.sluice.client.testing.Server;
import io.sluice.client.testing.WithClient;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Three links to the one server stand for three replicas. The server's LockedCommandIT has three real ones. */
class SeveralUrlsIT extends WithClient {
    @AutoClose
    private final Link second = new Link();

    @AutoClose
    private final Link third = new Link();

    @AutoClose
    private final SluiceClient three = Server.client(link.url(), second.url(), third.url())
            .timeout(Duration.ofSeconds(5))
            .build();

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void losingOneDisturbsNoHolder(boolean silently) throws Exception {
        // Those with two keys are renewed alone, and are more than the requests that one replica is given at once. A
        // silent one therefore uses those up.
        List<Lease> leases = IntStream.range(0, 50)
                .mapToObj(i -> i < 10 ? three.lock(key + "/" + i) : three.lock(key + "/" + i, key + "/too/" + i))
                .map(lock -> lock.ttl(TTL.plusSeconds(1)).acquire())
                .toList();

        assertThat(leases).allMatch(Lease::isHeld);

        if (silently) {
            link.cut();
        } else {
            link.close();
        }
        Thread.sleep(TTL.plusSeconds(1).toMillis());

        assertThat(direct.locks().list(key).count()).isEqualTo(90);
        assertThat(leases).allMatch(Lease::release);
        assertThat(direct.locks().list(key)).isEmpty();
    }

    @Test
    void aWaiterLeavesAReplicaThatFreezes() throws Exception {
        Lease first = direct.lock(key).acquire();
        Background<Lease> waiter = Background.call(three.lock(key).waitFor(LONG)::acquire);
        awaitWaiting(key, 1);

        link.cut();
        first.close();

        try (Lease lease = waiter.get()) {
            link.heal();
            assertThat(holder(key).fence()).isEqualTo(lease.fence());
            assertThat(second.requests("POST") + third.requests("POST")).isPositive();
        }
    }

    @Test
    void aGrantWhoseAnswerIsLostIsFoundOnTheNext() {
        link.loseAnswers(1);

        try (Lease lease = three.lock(key).acquire()) {
            assertThat(link.requests("POST")).isOne();
            assertThat(holder(key).fence()).isEqualTo(lease.fence());
        }
    }

    @Test
    void aReleaseWhoseAnswerIsLostIsNoLoss() {
        Lease lease = three.lock(key).acquire();
        link.loseAnswers(1);

        assertThat(lease.release()).isTrue();
    }

    @Test
    void aReleaseDuringAnOutageIsMadeAfterIt() throws IOException {
        Lease lease = sluice.lock(key).ttl(Duration.ofHours(1)).acquire();
        link.crash();

        lease.close();
        assertThat(direct.locks().get(key)).isPresent();
        link.heal();

        eventually(() -> direct.locks().get(key).isEmpty());
    }
}
