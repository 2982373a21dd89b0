package io.sluice.lock;

import static io.sluice.lock.TestLock.eventually;
import static io.sluice.lock.TestLock.expiry;
import static io.sluice.lock.TestLock.json;
import static io.sluice.lock.TestLock.metric;
import static io.sluice.lock.TestLock.newLease;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.store.Replicas;
import io.sluice.store.Signals;
import io.sluice.testing.Answer;
import io.sluice.testing.PostgresServer;
import io.sluice.testing.RawConnection;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import java.time.Clock;
import java.time.Duration;
import java.time.InstantSource;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;

/** Two replicas on one database. The second has a fast clock and hears no signals, so it has only its poll. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ReplicaLocksTest {
    private static final int MOST_WAITERS = 4;

    private static TestStore store;
    private static Server first;
    private static Server second;

    private final TestLock here = TestLock.fresh(first.api());
    private final TestLock there = here.via(second.api());

    static class FastClock {
        @Bean
        @Primary
        InstantSource fastClock() {
            return Clock.offset(Clock.system(ZoneId.of("Asia/Tokyo")), Duration.ofMinutes(3));
        }
    }

    @BeforeAll
    static void start() {
        store = new TestStore(StoreKind.POSTGRES);
        first = new Server(store, "--sluice.max-waiters=" + MOST_WAITERS);
        second = new Server(store, List.of(FastClock.class));
        second.bean(Signals.class).subscribe("locks", _ -> {});
        second.bean(Signals.class).subscribe(RemoteWatchers.CHANGED, _ -> {});
    }

    @AfterAll
    static void stop() {
        Stream.of(second, first).filter(Objects::nonNull).forEach(Server::close);
    }

    @Test
    void neitherTakesTheOthersLiveLockWhateverTheirClocks() {
        Answer mine = here.take("{'ttl': '2m'}");
        there.acquire("{}").expect(409);
        there.release(mine).expect(204);

        Answer theirs = there.take("{'ttl': '2m'}");
        here.acquire("{}").expect(409);

        assertThat(expiry(theirs)).isBefore(store.clock().instant().plusSeconds(121));
        assertThat(theirs.number("/fence")).isGreaterThan(mine.number("/fence"));
    }

    @Test
    void aWatcherThatHearsNoSignalsFindsChangesByItsPoll() {
        Answer holder;
        try (RawConnection watcher = there.watch(0)) {
            holder = here.take("{'ttl': '1h'}");
            watcher.read().expect(200);
        }
        eventually(() -> there.watchers() == 0);
        try (RawConnection watcher = there.watch(holder.number("/fence"))) {
            here.release(holder).expect(204);
            watcher.read().expect(404);
        }
    }

    @Test
    void onlyChangesToWatchedKeysAreSignalled() throws InterruptedException {
        BlockingQueue<String> signalled = new LinkedBlockingQueue<>();
        second.bean(Signals.class).subscribe(RemoteWatchers.CHANGED, signalled::add);
        TestLock spaced = new TestLock(first.api(), here.key() + "%20b");
        Answer holder = spaced.take("{'ttl': '1h'}");
        try (RawConnection watcher = spaced.via(second.api()).watch(holder.number("/fence"))) {
            // The first signal answers the request for changes.
            assertThat(signalled.take()).isEqualTo(here.key() + " b");

            here.release(here.take("{}")).expect(204);
            spaced.release(holder).expect(204);

            watcher.read().expect(404);
            assertThat(signalled.take()).isEqualTo(here.key() + " b");
            assertThat(signalled).isEmpty();
        }
    }

    @Test
    void waitersKeepTheirOrderAcrossReplicas() {
        Answer holder = here.take("{'ttl': '1h'}");
        var waiters = IntStream.range(0, 6)
                .mapToObj(i -> (i % 3 == 1 ? here : there).queue("{'wait': '1m', 'ttl': '1h'}"))
                .toList();

        for (int i = 0; i < waiters.size(); i++) {
            (i % 2 == 0 ? here : there).release(holder).expect(204);
            here.acquire("{}").expect(409);
            holder = waiters.get(i).join().expect(201);
        }
    }

    @Test
    void aWaiterFollowsABriefHolderOnTheOtherReplica() {
        Answer holder = here.take("{'ttl': '1h'}");
        var brief = here.queue("{'wait': '1m', 'ttl': '50ms'}");
        var next = there.queue("{'wait': '1m', 'ttl': '1m'}");

        here.release(holder).expect(204);

        assertThat(expiry(next.join().expect(201)).minusSeconds(60)).isAfterOrEqualTo(expiry(brief.join()));
    }

    @Test
    void aRepeatOnAnotherReplicaTakesOverItsPlace() {
        String repeated = json("{'wait': '1m', 'lease': '%s'}", newLease());
        Answer holder = here.take("{'ttl': '1h'}");
        var original = here.queue(repeated);
        var behind = there.queue("{'wait': '1m'}");

        var repeat = there.api().async(_ -> there.acquire(repeated));
        original.join().expectProblem(409, "lock-held", "took over");
        here.release(holder).expect(204);

        here.release(repeat.join().expect(201)).expect(204);
        behind.join().expect(201);
    }

    @Test
    void aReplicaThatWasTakenForDeadPutsItsWaitersBackInLine() {
        Answer holder = here.take("{'ttl': '1h'}");
        var waiter = there.queue("{'wait': '1m'}");
        Replicas replicas = second.bean(Replicas.class);
        long id = replicas.self().id();

        sql("DELETE FROM replicas WHERE id = " + id);
        eventually(() -> replicas.self().id() != id);
        here.awaitWaiting(1);
        here.release(holder).expect(204);

        waiter.join().expect(201);
    }

    @Test
    void aHandOffWhoseCommitIsInDoubtStillReachesItsWaiter() {
        Answer holder = here.take("{'ttl': '1h'}");
        var waiter = here.queue("{'wait': '1m', 'ttl': '1h'}");

        whileCommitsRaise("WARNING", () -> here.release(holder).expectProblem(503, "store-unavailable"));

        assertThat(waiter.join().expect(201).number("/fence"))
                .isEqualTo(here.get().number("/holders/0/fence"));
    }

    @Test
    void aRequestWhoseCommitIsInDoubtLeavesNoGhostInLine() {
        here.take("{'ttl': '1h'}");

        whileCommitsRaise("WARNING", () -> here.acquire("{'wait': '5m'}").expectProblem(503, "store-unavailable"));

        here.awaitWaiting(0);
    }

    @Test
    void aWaiterThatLeftDuringAnOutageIsTakenOutOfLineAfterIt() {
        here.take("{'ttl': '1h'}");
        RawConnection waiter = here.queueRaw("{'wait': '5m'}");

        whileCommitsRaise("EXCEPTION", () -> {
            waiter.close();
            eventually(() -> first.bean(WaitingRoom.class).hasAbandoned());
        });

        here.awaitWaiting(0);
    }

    @Test
    void pastTheLimitWaitersAreRefusedButFreeKeysAndReleasesGetIn() {
        eventually(() -> metric(first.api(), "sluice_lock_waiters") == 0);
        Answer holder = here.take("{'ttl': '1h'}");
        var waiters = IntStream.range(0, MOST_WAITERS)
                .mapToObj(_ -> here.queue("{'wait': '1m', 'mode': 'shared'}"))
                .toList();

        assertThat(here.acquire("{'wait': '1m'}")
                        .expectProblem(429, "too-many-waiters")
                        .header("Retry-After"))
                .isEqualTo("1");
        TestLock.fresh(first.api()).take("{'wait': '1m'}");
        here.release(holder).expect(204);

        waiters.forEach(waiter -> waiter.join().expect(201));
    }

    @Test
    void theHeldGaugeSumsToTheTrueFigure() {
        here.take("{'ttl': '1h', 'mode': 'shared'}");
        there.take("{'ttl': '1h', 'mode': 'shared'}");

        eventually(() -> metric(first.api(), "sluice_locks_held") + metric(second.api(), "sluice_locks_held")
                == first.api().get("/locks").json().get("locks").size());
    }

    /** After a warning the commit has happened, though Sluice cannot know that. After an exception it has not. */
    private static void whileCommitsRaise(String level, Runnable action) {
        sql("""
                CREATE FUNCTION complain() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE %s 'no'; RETURN NEW; END $$;
                CREATE TRIGGER complain BEFORE INSERT ON commits FOR EACH ROW EXECUTE FUNCTION complain()""".formatted(level));
        try {
            action.run();
        } finally {
            sql("DROP FUNCTION complain CASCADE");
        }
    }

    private static void sql(String statement) {
        PostgresServer.execute(store.url(), statement);
    }
}
