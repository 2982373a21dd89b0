package io.sluice.lock;

import static io.sluice.lock.TestLock.eventually;
import static io.sluice.lock.TestLock.expiry;
import static io.sluice.lock.TestLock.json;
import static io.sluice.lock.TestLock.metric;
import static io.sluice.lock.TestLock.newLease;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.RawConnection;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(StoreKind.class)
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class WaitingTest {
    private final Server server;
    private final Api api;
    private final TestLock lock;

    WaitingTest(StoreKind kind) {
        server = Server.shared(kind);
        api = server.api();
        lock = TestLock.fresh(api);
    }

    @Test
    void waitersAreServedInOrderOfArrivalInTheReleasingCommit() {
        Answer holder = lock.take("{'ttl': '1h'}");
        var waiters = IntStream.range(0, 5)
                .mapToObj(i -> lock.queue("{'wait': '5m', 'owner': 'w%s'}", i))
                .toList();
        assertThat(metric(api, "sluice_lock_waiters")).isGreaterThanOrEqualTo(5);

        for (int i = 0; i < waiters.size(); i++) {
            lock.release(holder).expect(204);
            assertThat(lock.owners()).containsExactly("w" + i);
            Answer next = waiters.get(i).join().expect(201);
            assertThat(next.number("/fence")).isGreaterThan(holder.number("/fence"));
            holder = next;
        }
    }

    @Test
    void aWaitersTtlRunsFromItsGrant() {
        Answer holder = lock.take("{'ttl': '1h'}");
        var waiter = lock.queue("{'wait': '5m', 'ttl': '1s'}");
        server.store().advanceClock(Duration.ofSeconds(3));
        Instant released = server.store().clock().instant();

        lock.release(holder).expect(204);

        assertThat(expiry(waiter.join().expect(201))).isAfter(released.plusSeconds(1));
    }

    @Test
    void aWaiterIsGrantedAtExpiryWithNoOtherTrafficAndNeverBefore() {
        Answer vanished = lock.take("{'ttl': '300ms'}");

        Answer second = lock.take("{'wait': '1m', 'ttl': '100ms'}");
        Answer third = lock.take("{'wait': '1m', 'ttl': '1m'}");

        assertThat(expiry(second).minusMillis(100)).isAfterOrEqualTo(expiry(vanished));
        assertThat(expiry(third).minusSeconds(60)).isAfterOrEqualTo(expiry(second));
    }

    @Test
    void theNextInLineFollowsAHolderWithAShorterTtl() {
        Answer holder = lock.take("{'ttl': '1h'}");
        var brief = lock.queue("{'wait': '5m', 'ttl': '50ms'}");
        var next = lock.queue("{'wait': '1m'}");

        lock.release(holder).expect(204);

        assertThat(next.join().expect(201).number("/fence"))
                .isGreaterThan(brief.join().number("/fence"));
    }

    @Test
    void aRenewalKeepsTheWaiterOutUntilTheNewExpiry() {
        Answer holder = lock.take("{'ttl': '20s', 'owner': 'holder'}");
        var waiter = lock.queue("{'wait': '5m', 'ttl': '1m'}");
        Answer renewed = lock.renew(holder, "{'ttl': '60s'}").expect(200);

        server.store().advanceClock(Duration.ofSeconds(21));
        lock.acquire("{}").expect(409);
        assertThat(lock.owners()).containsExactly("holder");
        server.store().advanceClock(Duration.ofSeconds(40));

        assertThat(expiry(waiter.join().expect(201)).minusSeconds(60)).isAfterOrEqualTo(expiry(renewed));
    }

    @Test
    void aWaitThatRunsOutIsRefusedAndLeavesTheLine() {
        lock.take("{'ttl': '1h', 'owner': 'a'}");

        Answer refused = lock.acquire("{'wait': '100ms'}").expectProblem(409, "lock-held");

        assertThat(refused.text("/holders/0/owner")).isEqualTo("a");
        assertThat(refused.header("Retry-After")).isNotNull();
        assertThat(lock.waiting()).isZero();
    }

    @Test
    void waitersThatDisconnectLeaveTheLine() {
        Answer holder = lock.take("{'ttl': '1h'}");
        var gone = IntStream.range(0, 5)
                .mapToObj(_ -> lock.queueRaw("{'wait': '5m', 'ttl': '1h'}"))
                .toList();

        gone.forEach(RawConnection::close);
        lock.awaitWaiting(0);
        var stays = lock.queue("{'wait': '5m', 'owner': 'b'}");
        lock.release(holder).expect(204);

        assertThat(lock.owners()).containsExactly("b");
        stays.join().expect(201);
    }

    @Test
    void aRepeatTakesOverItsPlaceInLine() {
        String repeated = json("{'wait': '5m', 'owner': 'first', 'lease': '%s'}", newLease());
        Answer holder = lock.take("{'ttl': '1h'}");
        var original = lock.queue(repeated);
        var second = lock.queue("{'wait': '5m'}");

        lock.acquire(repeated.replace("first", "other")).expectProblem(409, "lock-held", "new lease");
        var repeat = api.async(_ -> lock.acquire(repeated));
        original.join().expectProblem(409, "lock-held", "took over");
        assertThat(lock.waiting()).isEqualTo(2);
        lock.release(holder).expect(204);

        assertThat(lock.owners()).containsExactly("first");
        lock.release(repeat.join().expect(201)).expect(204);
        second.join().expect(201);
    }

    @Test
    void sharedRequestsDoNotOvertakeAWaitingExclusiveOneAndThenGoTogether() {
        Answer reader = lock.take("{'mode': 'shared', 'ttl': '1h'}");
        var writer = lock.queue("{'wait': '5m'}");
        lock.acquire("{'mode': 'shared'}").expect(409);
        var readers = IntStream.range(0, 4)
                .mapToObj(i -> lock.queue("{'mode': 'shared', 'wait': '5m', 'maxHolders': 3, 'owner': 'r%s'}", i))
                .toList();

        lock.release(reader).expect(204);
        lock.release(writer.join().expect(201)).expect(204);
        assertThat(lock.owners()).containsExactly("r0", "r1", "r2");

        lock.release(readers.get(1).join()).expect(204);
        assertThat(lock.owners()).containsExactly("r0", "r2", "r3");
    }

    @Test
    void sharedWaitersGoInWhenTheExclusiveOneAheadLeaves() {
        lock.take("{'mode': 'shared', 'ttl': '1h'}");
        RawConnection writer = lock.queueRaw("{'wait': '5m'}");
        var reader = lock.queue("{'mode': 'shared', 'wait': '1m'}");

        writer.close();

        reader.join().expect(201);
    }

    @Test
    void aForcedReleaseHandsOff() {
        lock.take("{'ttl': '1h'}");
        var waiter = lock.queue("{'wait': '1m'}");

        api.delete(lock.path() + "?force=true").expect(204);

        waiter.join().expect(201);
    }

    @Test
    void aWaiterFollowsAnEarlyReleaseOnlyAfterHoldAtLeast() {
        Answer holder = lock.take("{'ttl': '1h', 'holdAtLeast': '500ms'}");
        var waiter = lock.queue("{'wait': '1m', 'ttl': '1h'}");

        lock.release(holder).expect(204);

        assertThat(expiry(waiter.join().expect(201)))
                .isAfterOrEqualTo(expiry(holder).plusMillis(500));
    }

    @Test
    void aWaiterForSeveralKeysHoldsNoneButIsNotOvertaken() {
        TestLock free = TestLock.fresh(api);
        Answer holder = lock.take("{'ttl': '1h'}");
        String both = json("{'keys': ['%s', '%s'], 'wait': '5m'}", free.key(), lock.key());
        var waiter = lock.joining(() -> api.async(_ -> api.post("/locks", both)));

        free.get().expect(404);
        free.acquire("{}").expectProblem(409, "lock-held", "in line");
        lock.release(holder).expect(204);

        assertThat(free.get().number("/holders/0/fence"))
                .isEqualTo(waiter.join().expect(201).number("/fence"));
    }

    @Test
    void overlappingKeysInAnyOrderNeitherDeadlockNorOverlap() {
        List<String> pairs = List.of("ab", "ba", "bc", "cb", "ca", "ac");
        AtomicInteger inside = new AtomicInteger();

        List<CompletableFuture<Integer>> clients = pairs.stream()
                .map(pair -> json(
                        "{'keys': ['%s', '%s'], 'wait': '1m', 'ttl': '1h'}",
                        lock.key() + pair.charAt(0), lock.key() + pair.charAt(1)))
                .map(body -> api.async(_ -> {
                    int most = 0;
                    for (int round = 0; round < 20; round++) {
                        Answer grant = api.post("/locks", body).expect(201);
                        inside.incrementAndGet();
                        api.get(lock.path() + "a");
                        most = Math.max(most, inside.getAndDecrement());
                        api.with("Lease-Id", grant.text("/lease"))
                                .delete("/locks")
                                .expect(204);
                    }
                    return most;
                }))
                .toList();

        assertThat(clients).extracting(CompletableFuture::join).containsOnly(1);
    }

    @Test
    void waitsThatEndAroundAReleaseStrandNoLock() {
        List<CompletableFuture<Void>> clients = IntStream.range(0, 8)
                .mapToObj(client -> api.<Void>async(_ -> {
                    for (int round = 0; round < 40; round++) {
                        Answer answer = lock.acquire("{'wait': '%sms', 'ttl': '1h'}", 1 + (client + round) % 8);
                        if (answer.status() == 201) {
                            lock.release(answer).expect(204);
                        } else {
                            answer.expectProblem(409, "lock-held");
                        }
                    }
                    return null;
                }))
                .toList();
        clients.forEach(CompletableFuture::join);

        lock.take("{}");
    }

    @Test
    void aConnectionServesOnAfterAWait() {
        Answer holder = lock.take("{'ttl': '1h'}");
        try (RawConnection connection = lock.queueRaw("{'wait': '1m'}")) {
            lock.release(holder).expect(204);
            String lease = connection.read().expect(201).text("/lease");

            connection
                    .send(RawConnection.request("POST", lock.path(), json("{'wait': '20ms'}")))
                    .read()
                    .expect(409);
            connection
                    .send(RawConnection.request("DELETE", lock.path(), "", "Lease-Id: " + lease))
                    .read()
                    .expect(204);
        }
    }

    @Test
    void aWaitIsAnsweredOnAConnectionThatIsNotKeptAlive() {
        lock.take("{'ttl': '1h'}");
        String body = json("{'wait': '50ms'}");
        String plain = RawConnection.request("POST", lock.path(), body);

        for (String request : List.of(
                RawConnection.request("POST", lock.path(), body, "Connection: close"),
                plain.replace("HTTP/1.1", "HTTP/1.0"),
                plain + RawConnection.request("DELETE", lock.path() + "?force=true", ""))) {
            try (RawConnection connection = lock.connect().send(request)) {
                assertThat(connection.read().expect(409).header("Connection")).isEqualTo("close");
                assertThat(connection.ends()).isTrue();
            }
        }
        eventually(() -> lock.waiting() == 0);
    }
}
