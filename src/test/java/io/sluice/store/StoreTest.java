package io.sluice.store;

import static io.sluice.store.Bulk.params;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(StoreKind.class)
class StoreTest {
    private final Store store;

    StoreTest(StoreKind kind) {
        store = Server.shared(kind).bean(Store.class);
    }

    @BeforeEach
    void createTable() {
        store.write(tx -> tx.update("CREATE TABLE notes (id BIGINT PRIMARY KEY, note TEXT, data BYTEA, done BOOLEAN)"));
    }

    @AfterEach
    void dropTable() {
        store.write(tx -> tx.update("DROP TABLE notes"));
    }

    @Test
    void aBulkStatementMeansTheSameForOneRowAndForMany() {
        Bulk insert = new Bulk("""
                INSERT INTO notes (id, note, data, done) VALUES (?number, ?text, ?bytes, ?flag)
                ON CONFLICT (id) DO UPDATE SET note = excluded.note""");
        Bulk update = new Bulk("UPDATE notes SET note = ?text, done = NOT done WHERE id = ?number");
        Bulk delete = new Bulk("DELETE FROM notes WHERE id = ?number");
        Bulk select = new Bulk("SELECT id, note, data, done FROM notes WHERE id >= ?number ORDER BY id LIMIT ?number");
        store.write(tx -> {
            tx.updateEach(
                    insert, List.of(1, 2, 3, 4), id -> params(id, null, id == 2 ? null : new byte[] {0, -1}, false));
            tx.updateEach(insert, List.of(1), id -> params(id, "a \"{b}\", \\é", null, true));
            tx.updateEach(update, List.of(2, 3), id -> params("n" + id, id));
            tx.updateEach(delete, List.of(4, 5), Bulk::params);
            return null;
        });

        List<String> found = store.read(sql -> sql.listEach(
                select,
                List.of(3, 1),
                id -> params(id, 2),
                row -> row.number() + " " + row.text() + " " + Arrays.toString(row.bytesOrNull()) + " " + row.flag()));

        assertThat(found).containsExactly("3 n3 [0, -1] true", "1 a \"{b}\", \\é [0, -1] false", "2 n2 null true");
    }

    @Test
    void rowsAreFoundByNumberInTheOrderAskedAndAsOften() {
        Bulk notes = Bulk.byNumber("id, note", "notes", "id");
        long large = Long.MAX_VALUE - 1;
        store.write(tx -> tx.update("INSERT INTO notes (id, note) VALUES (1, 'a'), (2, 'b'), (?, 'c')", large));

        List<String> found = store.read(sql -> sql.listEach(
                notes, List.of(large, 2L, 7L, 1L, 2L, large - 1), Bulk::params, row -> row.number() + row.text()));

        assertThat(found).containsExactly(large + "c", "2b", "1a", "2b");
    }

    @Test
    void aReadThatFailsLeavesNothingBehindForTheNext() {
        String query = "SELECT abs(?) FROM notes";
        store.write(tx -> tx.update("INSERT INTO notes (id) VALUES (1), (2)"));

        for (int id = 3; id < 13; id++) {
            long added = id;
            assertThatThrownBy(() -> store.read(sql -> sql.list(query, Row::number, Long.MIN_VALUE)))
                    .isInstanceOf(SqlFailure.class);
            assertThatThrownBy(() -> store.read(
                            sql -> sql.list(query, row -> Math.negateExact(-row.number() - 1), Long.MAX_VALUE)))
                    .isInstanceOf(ArithmeticException.class);
            store.write(tx -> tx.update("INSERT INTO notes (id) VALUES (?)", added));

            List<Long> found = store.read(sql -> sql.list(query, Row::number, -5L));
            assertThat(found).hasSize(id).containsOnly(5L);
        }
    }

    @Test
    void oneBadCommandDoesNotFailItsGroup() {
        Semaphore writerBusy = new Semaphore(0);
        var blocker = CompletableFuture.runAsync(() -> store.write(_ -> {
            writerBusy.acquireUninterruptibly();
            return null;
        }));
        await().until(writerBusy::hasQueuedThreads);
        List<Thread> callers = IntStream.of(1, 2, 2, 3)
                .mapToObj(id -> Thread.ofVirtual()
                        .uncaughtExceptionHandler((_, _) -> {})
                        .start(() -> store.write(tx -> tx.update("INSERT INTO notes (id) VALUES (?)", id))))
                .toList();
        await().until(() -> callers.stream().allMatch(caller -> caller.getState() == Thread.State.WAITING));
        writerBusy.release();
        blocker.join();
        await().until(() -> callers.stream().noneMatch(Thread::isAlive));

        assertThat(ids()).containsExactly(1L, 2L, 3L);
    }

    @Test
    void aLongLineOfBackgroundWorkLetsARequestGoFirst() {
        AtomicInteger done = new AtomicInteger();
        Semaphore writerBusy = new Semaphore(0);
        var blocker = store.writeInBackground(_ -> {
            writerBusy.acquireUninterruptibly();
            return null;
        });
        await().until(writerBusy::hasQueuedThreads);
        var background = IntStream.range(0, 500)
                .mapToObj(_ -> store.writeInBackground(_ -> done.incrementAndGet()))
                .toList();
        AtomicInteger doneBefore = new AtomicInteger(-1);
        Thread request = Thread.startVirtualThread(() -> doneBefore.set(store.write(_ -> done.get())));
        await().until(() -> request.getState() == Thread.State.WAITING);

        writerBusy.release();

        blocker.join();
        assertThat(background.stream().map(CompletableFuture::join).toList())
                .isSorted()
                .endsWith(500);
        await().until(() -> !request.isAlive());
        assertThat(doneBefore).hasValue(0);
    }

    @Test
    void aCommandThatThrowsLeavesNoTrace() {
        AtomicBoolean told = new AtomicBoolean();

        assertThatThrownBy(() -> store.write(tx -> {
                    tx.update("INSERT INTO notes (id) VALUES (1)");
                    tx.afterCommit(() -> told.set(true));
                    throw new IllegalStateException("no");
                }))
                .hasMessage("no");

        assertThat(ids()).isEmpty();
        assertThat(told).isFalse();
    }

    @Test
    void whatIsRememberedLastsUntilARollbackOrAnotherReplicasWrite() {
        Command<Integer> count =
                tx -> tx.remembered(AtomicInteger.class, AtomicInteger::new).incrementAndGet();
        assertThat(store.write(count) + 1).isEqualTo(store.write(count));

        assertThatThrownBy(() -> store.write(tx -> tx.update("no such statement")))
                .isInstanceOf(RuntimeException.class);
        assertThat(store.write(count)).isEqualTo(1);

        if (store.isShared()) {
            try (Server other = new Server(Server.shared(StoreKind.POSTGRES).store())) {
                store.write(count);
                other.bean(Store.class).write(tx -> tx.update("INSERT INTO notes (id) VALUES (1)"));
                assertThat(store.write(count)).isEqualTo(1);
            }
        }
    }

    @Test
    void numbersRiseAndKeepUpWithTheClock() {
        List<Long> first = store.write(tx -> List.of(tx.now() - 1, tx.nextNumber(), tx.nextNumber()));
        long later = store.write(Tx::nextNumber);

        assertThat(first).isSorted().doesNotHaveDuplicates();
        assertThat(later).isGreaterThan(first.getLast()).isLessThan(1L << 53);
    }

    private List<Long> ids() {
        return store.read(sql -> sql.list("SELECT id FROM notes ORDER BY id", Row::number));
    }
}
