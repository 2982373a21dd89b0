package io.sluice.lock;

import static io.sluice.lock.TestLock.eventually;
import static io.sluice.lock.TestLock.newLease;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchRuntimeException;

import io.sluice.store.Micros;
import io.sluice.store.Store;
import io.sluice.testing.Answer;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** A waiter whose client leaves in the instant between the grant and the answer, while the store is failing. */
@ParameterizedClass
@EnumSource(StoreKind.class)
class GiveBackTest {
    private final StoreKind kind;
    private final Store store;
    private final WaitingRoom room;
    private final TestLock lock;
    private final String lease = newLease();

    GiveBackTest(StoreKind kind) {
        this.kind = kind;
        Server server = Server.shared(kind);
        store = server.bean(Store.class);
        room = server.bean(WaitingRoom.class);
        lock = TestLock.fresh(server.api());
    }

    @Test
    void theGrantIsGivenBackOnceTheStoreWorks() {
        Waiter waiter = grantedWaiter();

        whileTheHoldCannotEnd(() -> leaveInVain(waiter));

        eventually(() -> lock.get().status() == 404);
    }

    @Test
    void theGrantStandsIfARepeatHasLearnedOfItMeanwhile() {
        Waiter waiter = grantedWaiter();
        whileTheHoldCannotEnd(() -> {
            leaveInVain(waiter);
            lock.take("{'lease': '%s'}", lease);
        });

        eventually(() -> !room.hasAbandoned());

        lock.get().expect(200);
    }

    private Waiter grantedWaiter() {
        Answer holder = lock.take("{'ttl': '1h'}");
        Waiter waiter = new Waiter(
                new Acquisition(List.of(lock.key()), lease, true, null, Mode.ALONE, Micros.of(Duration.ofHours(24)), 0),
                Duration.ofMinutes(5));
        room.enter(waiter);
        lock.release(holder).expect(204);
        assertThat(waiter.result.join()).isInstanceOf(AcquireResult.Granted.class);
        return waiter;
    }

    private void leaveInVain(Waiter waiter) {
        assertThat(catchRuntimeException(() -> room.leave(waiter, false))).isNotNull();
        lock.get().expect(200);
    }

    private void whileTheHoldCannotEnd(Runnable action) {
        String trigger = "CREATE TRIGGER fault BEFORE DELETE ON lock_holds FOR EACH ROW WHEN (old.lease = '%s') "
                .formatted(lease);
        if (kind == StoreKind.POSTGRES) {
            execute("CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'");
            execute(trigger + "EXECUTE FUNCTION fail()");
        } else {
            execute(trigger + "BEGIN SELECT RAISE(ABORT, 'disk full'); END");
        }
        try {
            action.run();
        } finally {
            execute(kind == StoreKind.POSTGRES ? "DROP FUNCTION fail CASCADE" : "DROP TRIGGER fault");
        }
    }

    private void execute(String sql) {
        store.write(tx -> tx.update(sql));
    }
}
