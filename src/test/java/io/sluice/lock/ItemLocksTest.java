package io.sluice.lock;

import static io.sluice.lock.TestLock.eventually;
import static io.sluice.lock.TestLock.expiry;
import static io.sluice.lock.TestLock.newLease;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.store.Micros;
import io.sluice.store.Store;
import io.sluice.store.Tx;
import io.sluice.testing.Answer;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.annotation.Primary;

@ParameterizedClass
@EnumSource(StoreKind.class)
class ItemLocksTest {
    private static final long WEEK = Micros.of(Duration.ofDays(7));

    private static Server server;

    @Parameter
    StoreKind kind;

    private final Store store = server.bean(Store.class);
    private final ItemLocks items = server.bean(ItemLocks.class);
    private final List<String> freed = server.bean(Listener.class).freed;
    private final TestLock lock = TestLock.fresh(server.api());

    @Primary
    static class Listener implements LockWatcher {
        final List<String> freed = new CopyOnWriteArrayList<>();

        @Override
        public void freed(Tx tx, String key) {
            freed.add(key);
        }
    }

    @BeforeParameterizedClassInvocation
    static void start(StoreKind kind) {
        server = new Server(new TestStore(kind), List.of(Listener.class));
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        server.close();
    }

    @Test
    void anItemExcludesCallersWhoCannotReleaseItsLease() {
        String lease = newLease();
        Attempt.Granted granted = (Attempt.Granted) tryAcquire(lease);

        assertThat(lock.acquire("{}").expect(409).number("/holders/0/fence")).isEqualTo(granted.fence());
        for (String guess : List.of(lease, "item:" + lease)) {
            server.api().with("Lease-Id", guess).delete(lock.path()).expect(409);
        }
        release("another", 0);
        assertThat(tryAcquire(lease)).isEqualTo(granted);
    }

    @Test
    void aReleaseHandsOffToAWaiterAheadOfTheNextItem() {
        tryAcquire("first");
        var waiter = lock.queue("{'wait': '1m', 'ttl': '1h'}");

        release("first", 0);

        Answer grant = waiter.join().expect(201);
        assertThat(tryAcquire("second")).isEqualTo(new Attempt.Held(Micros.of(expiry(grant))));
    }

    @Test
    void aKeyStaysTakenThroughTheCooldown() {
        tryAcquire("first");
        long notBefore = store.now() + Micros.of(Duration.ofSeconds(20));

        release("first", notBefore);

        assertThat(tryAcquire("first")).isEqualTo(new Attempt.Held(notBefore));
        server.store().advanceClock(Duration.ofSeconds(21));
        assertThat(tryAcquire("second")).isInstanceOf(Attempt.Granted.class);
    }

    @Test
    void theWatcherHearsOnlyOfKeysThatItemsWanted() {
        lock.release(lock.take("{}")).expect(204);
        assertThat(freed).doesNotContain(lock.key());

        Answer holder = lock.take("{'ttl': '1h'}");
        assertThat(tryAcquire("item")).isInstanceOf(Attempt.Held.class);
        lock.release(holder).expect(204);
        assertThat(freed).containsOnlyOnce(lock.key());
    }

    @Test
    void theWatcherHearsOnceTheLineIsDone() {
        Answer holder = lock.take("{'ttl': '1h'}");
        tryAcquire("item");
        var waiter = lock.queue("{'wait': '1m', 'ttl': '1h'}");

        lock.release(holder).expect(204);
        assertThat(freed).doesNotContain(lock.key());

        lock.release(waiter.join().expect(201)).expect(204);
        assertThat(freed).containsOnlyOnce(lock.key());
    }

    @Test
    void theWatcherHearsOfAKeyThatLapsesSoonerThanTheItemWasTold() {
        Answer holder = lock.take("{'ttl': '1h', 'holdAtLeast': '20s'}");
        tryAcquire("item");
        lock.release(holder).expect(204);

        server.store().advanceClock(Duration.ofSeconds(21));

        eventually(() -> freed.contains(lock.key()));
    }

    private Attempt tryAcquire(String lease) {
        return store.write(tx -> items.tryAcquire(tx, lock.key(), lease, "batch", tx.now() + WEEK));
    }

    private void release(String lease, long notBefore) {
        store.write(tx -> {
            items.release(tx, lock.key(), lease, notBefore);
            return null;
        });
    }
}
