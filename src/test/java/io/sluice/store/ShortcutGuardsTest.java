package io.sluice.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.lock.LockStore;
import io.sluice.queue.BatchId;
import io.sluice.queue.EndListener;
import io.sluice.queue.PoolRow;
import io.sluice.queue.QueueStore;
import io.sluice.queue.QueueTx;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestPool;
import io.sluice.testing.TestStore;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Each feature gives up a shortcut where it would not be safe. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ShortcutGuardsTest {
    private final TestStore database = new TestStore(StoreKind.POSTGRES);
    private final Server first = new Server(database);
    private final Server second = new Server(database);
    private final TestPool pool = new TestPool(first.api()).put("\"limit\": 1");
    private final Server runner = runsThePool(first) ? first : second;
    private final Server bystander = runner == first ? second : first;

    @AfterAll
    void stop() {
        pool.close();
        second.close();
        first.close();
    }

    @Test
    void onlyItsRunnerUsesAPoolWhileTheGateIsShared() {
        assertThat(givesUp(runner, Shortcut.SHARE_GATE, queue -> queue.pool(pool.name)))
                .isFalse();
        assertThat(givesUp(bystander, Shortcut.SHARE_GATE, queue -> queue.pool(pool.name)))
                .isTrue();
    }

    @Test
    void locksNeedTheGateAlone() {
        LockStore locks = runner.bean(LockStore.class);

        assertThat(givesUp(runner, Shortcut.SHARE_GATE, queue -> locks.forItems(queue.tx)))
                .isTrue();
    }

    @Test
    void aCallbackNeedsTheGateAlone() {
        String batch = pool.submit(1);
        BatchId id = BatchId.parse(pool.outcome(batch).text("/id"));
        EndListener callbacks = runner.bean(EndListener.class);
        Consumer<QueueTx> end =
                queue -> callbacks.batchEnded(queue.tx, queue.view(queue.batch(id)), pool.backend.url());

        assertThat(givesUp(runner, Shortcut.SHARE_GATE, end)).isTrue();
    }

    @Test
    void permitsNeedTheClockAtTheGate() {
        LockStore locks = runner.bean(LockStore.class);

        assertThat(givesUp(runner, Shortcut.DECIDE_EARLY, queue -> locks.permitsOf(queue.tx, pool.name)))
                .isTrue();
    }

    @Test
    void eachReplicaSeesWhatTheOtherDidToAPoolUnderAShortcut() {
        long version = raiseVersion(runner);
        for (Server server : new Server[] {bystander, runner, bystander, runner}) {
            version += 2;
            assertThat(raiseVersion(server)).isEqualTo(version);
        }
    }

    /** Each of the two moves raises it by one. */
    private long raiseVersion(Server server) {
        return write(server, Set.of(Shortcut.DECIDE_EARLY), queue -> {
            PoolRow row = queue.pool(pool.name);
            long runnerId = row.runner();
            queue.change(row, it -> it.handTo(0));
            queue.change(row, it -> it.handTo(runnerId));
            return row.version();
        });
    }

    private boolean runsThePool(Server server) {
        return server.bean(Replicas.class)
                .isSelf(write(server, Set.of(), queue -> queue.pool(pool.name).runner()));
    }

    /** Whether the work starts a transaction over that has taken the shortcut. */
    private static boolean givesUp(Server server, Shortcut shortcut, Consumer<QueueTx> work) {
        Consumer<Tx> guard = shortcut == Shortcut.SHARE_GATE ? Tx::requireGateAlone : Tx::requireClockAtTheGate;
        Boolean gaveUp = null;
        while (gaveUp == null) {
            // Not every transaction takes a shortcut that it is allowed.
            gaveUp = write(
                    server,
                    Set.of(shortcut),
                    queue -> startsOver(() -> guard.accept(queue.tx))
                            ? Boolean.valueOf(startsOver(() -> work.accept(queue)))
                            : null);
        }
        return gaveUp;
    }

    private static boolean startsOver(Runnable work) {
        try {
            work.run();
            return false;
        } catch (StartOver expected) {
            return true;
        }
    }

    private static <T> T write(Server server, Set<Shortcut> shortcuts, Function<QueueTx, T> work) {
        QueueStore queues = server.bean(QueueStore.class);
        return server.bean(Store.class).write(Command.of(shortcuts, _ -> {}, tx -> work.apply(queues.of(tx))));
    }
}
