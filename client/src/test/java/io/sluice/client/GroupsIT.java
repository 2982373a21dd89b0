package io.sluice.client;

import static io.sluice.client.testing.Background.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.client.testing.Background;
import io.sluice.client.testing.Link;
import io.sluice.client.testing.Server;
import io.sluice.client.testing.WithClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls that share a request behave as they would alone. */
class GroupsIT extends WithClient {
    private static final String ACQUIRES = "POST /lock-operations";
    private static final String OTHERS = "PATCH /lock-operations";
    private static final int THREADS = 16;

    @Test
    void eachThreadGetsItsOwnAnswerUnderItsOwnToken() throws Exception {
        ThreadLocal<String> token = ThreadLocal.withInitial(() -> Server.ADMIN);
        try (Lease taken = direct.lock(key).acquire();
                SluiceClient shared =
                        SluiceClient.builder(link.url()).token(token::get).build()) {
            while (link.requests(ACQUIRES) < 3 || link.requests(OTHERS) < 3) {
                together(i -> {
                    String name = key + "/\"é\" " + i;
                    LockRequest own = shared.lock(name).owner(name);
                    if (i == 3) {
                        assertThat(shared.lock(key).tryAcquire()).isEmpty();
                    } else if (i == 5) {
                        assertThatThrownBy(own.ttl(Duration.ofDays(2))::acquire).hasMessageContaining("ttl");
                    } else if (i == 7) {
                        token.set("a-token-that-nobody-knows");
                        assertThatThrownBy(own::acquire).isInstanceOf(NotAllowedException.class);
                    } else {
                        Lease lease =
                                own.waitFor(i % 2 == 0 ? LONG : Duration.ZERO).acquire();
                        assertThat(lease.grant.json().get("key").asString()).isEqualTo(name);
                        assertThat(lease.release()).isTrue();
                    }
                });
            }
        }
        assertThat(direct.locks().list(key)).isEmpty();
    }

    @Test
    void aGroupWhoseAnswerIsLostIsRepeated() throws Exception {
        Link.Stall stall = link.stall(ACQUIRES);
        List<Background<Boolean>> takers = takeUntilCaught(stall);

        link.loseAnswers(Integer.MAX_VALUE);
        stall.freed().countDown();
        eventually(() -> direct.locks().list(key).count() == takers.size());
        link.heal();

        for (Background<Boolean> taker : takers) {
            assertThat(taker.get()).isTrue();
        }
    }

    @Test
    void aStuckGroupOfRenewalsLosesNoLease() throws Exception {
        Link.Stall stall = link.stall(OTHERS);
        together(thread -> IntStream.range(0, 10)
                .forEach(i -> sluice.lock(key + "/" + thread + "/" + i).ttl(TTL).acquire()));

        Thread.sleep(TTL.toMillis());

        assertThat(stall.hasCaught()).isTrue();
        assertThat(direct.locks().list(key).count()).isEqualTo(10 * THREADS);
    }

    @Test
    void aStuckRequestHoldsUpNoOtherThread() throws Exception {
        try (SluiceClient patient =
                Server.client(link.url()).timeout(Duration.ofDays(1)).build()) {
            Link.Stall stall = link.stall("POST");
            Background<Lease> stuck = Background.call(patient.lock(key)::acquire);
            stall.caught().await();

            patient.lock(key + "/other").acquire().close();

            assertThat(stuck.result()).isNotDone();
            stall.free();
            stuck.get().close();
        }
    }

    @Test
    void anInterruptedAcquireIsReleasedHoweverLateItsGroupArrives() throws Exception {
        Link.Stall stall = link.stall(ACQUIRES);
        List<Background<Boolean>> takers = takeUntilCaught(stall);
        takers.forEach(taker -> taker.thread().interrupt());
        // By then the two releases that follow an interrupt have come too early.
        Thread.sleep(1_500);
        long heldBefore = direct.locks().list(key).count();

        stall.free();

        eventually(() -> direct.locks().list(key).count() <= heldBefore);
    }

    @Test
    void aWaiterOfABusyClientDoesNotOvertake() throws Exception {
        Lease first = direct.lock(key).shared().acquire();
        Background<Long> second = nextHolder(key);
        Link.Stall stall = link.stall("POST");
        Background.call(sluice.lock(key + "/other")::acquire);
        stall.caught().await();

        Background<Long> third =
                Background.call(() -> sluice.lock(key).shared().waitFor(LONG).callWithLock(lease -> System.nanoTime()));
        awaitWaiting(key, 2);
        first.close();

        assertThat(third.get() - second.get()).isPositive();
        stall.free();
    }

    @Test
    void callsGoAloneWhereGroupsAreRefused() throws Exception {
        link.hide("/lock-operations");
        IntConsumer cycle =
                i -> assertThat(sluice.lock(key + "/" + i).acquire().release()).isTrue();
        while (link.requests(ACQUIRES) + link.requests(OTHERS) == 0) {
            together(cycle);
        }
        long refused = link.requests(ACQUIRES) + link.requests(OTHERS);

        together(cycle);

        assertThat(link.requests(ACQUIRES) + link.requests(OTHERS)).isEqualTo(refused);
        assertThat(direct.locks().list(key)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 200, 401, 503})
    void noLeaseIsLostHoweverAProxyRefusesGroups(int status) throws Exception {
        Queue<Lease> leases = new ConcurrentLinkedQueue<>();
        together(thread -> IntStream.range(0, 4)
                .forEach(i -> leases.add(
                        sluice.lock(key + "/" + thread + "/" + i).ttl(TTL).acquire())));
        link.refuse("/lock-operations", status);

        Thread.sleep(TTL.toMillis());

        assertThat(link.requests(OTHERS)).isPositive();
        assertThat(leases).allMatch(Lease::isHeld);
    }

    /** Starts threads that each take a key and keep it, until some of them share a request. */
    private List<Background<Boolean>> takeUntilCaught(Link.Stall stall) {
        List<Background<Boolean>> takers = new ArrayList<>();
        while (!stall.hasCaught()) {
            int before = takers.size();
            List<Background<Boolean>> more = start(i -> sluice.lock(key + "/" + (before + i))
                    .ttl(Duration.ofHours(1))
                    .acquire());
            takers.addAll(more);
            eventually(() -> stall.hasCaught()
                    || more.stream().allMatch(taker -> taker.result().isDone()));
        }
        return takers;
    }

    private static void together(IntConsumer work) throws Exception {
        for (Background<Boolean> thread : start(work)) {
            thread.get();
        }
    }

    private static List<Background<Boolean>> start(IntConsumer work) {
        CountDownLatch ready = new CountDownLatch(THREADS);
        return IntStream.range(0, THREADS)
                .mapToObj(i -> Background.run(() -> {
                    ready.countDown();
                    ready.await();
                    work.accept(i);
                }))
                .toList();
    }
}
