package io.sluice.store;

import static io.sluice.store.Bulk.params;
import static io.sluice.testing.PostgresServer.execute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The shortcuts of one replica, while another writes at the worst moment. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class GateTest {
    private static final Set<Shortcut> EARLY = Set.of(Shortcut.DECIDE_EARLY);
    private static final Set<Shortcut> SHARING = Set.of(Shortcut.SHARE_GATE);
    private static final Bulk ADD = new Bulk("INSERT INTO notes VALUES (?text, ?number)");
    private static final Bulk RAISE = new Bulk("UPDATE notes SET value = value + 1 WHERE name = ?text");
    private static final Bulk FIND = new Bulk("SELECT value FROM notes WHERE name = ?text");
    private static final String WAITING_AT_THE_GATE = "pg_locks WHERE locktype = 'advisory' AND NOT granted"
            + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";

    private final TestStore database = new TestStore(StoreKind.POSTGRES);
    private final Server server = new Server(database);
    private final Store there = server.bean(Store.class);
    private final Postgres engine;

    /** It has no server around it, whose background writes would catch up with the other replica too soon. */
    private final Store here;

    private record Note(int count) implements KeptRows {}

    GateTest() throws SQLException {
        engine = new Postgres(database.url(), "", "", server.bean(StoreSettings.class));
        here = new Store(engine, new SimpleMeterRegistry());
        execute(database.url(), "CREATE TABLE notes (name TEXT, value BIGINT)");
    }

    @AfterAll
    void stop() {
        here.close();
        engine.close();
        server.close();
    }

    @Test
    void aDecisionStandsIfOthersChangedOtherNames() {
        String name = kept(1);
        // A slow moment of the machine makes a transaction start over too, so one try in several must stand.
        await().atMost(Duration.ofSeconds(30)).until(() -> {
            List<KeptRows> seen = runs(tx -> tx.kept().current(name), () -> change("another", 2));
            return seen.equals(List.of(new Note(1)));
        });
    }

    @Test
    void aDecisionOnRowsThatOthersChangedIsMadeAgainAndItsWritesAreIgnored() {
        String name = kept(1);
        here.write(tx -> tx.update("INSERT INTO notes VALUES (?, 10)", name));
        change(name, 2);

        List<KeptRows> seen = runs(tx -> {
            tx.updateEach(RAISE, List.of(name), Bulk::params);
            tx.updateEach(ADD, List.of(name), _ -> params(name, 0));
            return tx.kept().current(name);
        });

        assertThat(seen).containsExactly(new Note(1), null);
        assertThat(values(name)).containsExactly(0L, 11L);
    }

    @Test
    void aStatementThatIsNotHeldBackIsRolledBackToo() {
        String name = kept(1);
        change(name, 2);

        List<KeptRows> seen = runs(tx -> {
            KeptRows rows = tx.kept().current(name);
            tx.update("INSERT INTO notes VALUES (?, ?)", name, rows == null ? 0 : rows.count());
            return rows;
        });

        assertThat(seen).containsExactly((KeptRows) null);
        assertThat(values(name)).containsExactly(0L);
    }

    @Test
    void aReplicaThatMissedManyCommitsTrustsNothing() {
        String name = kept(1);
        change(name, 2);
        for (int i = 0; i < 600; i++) {
            change("another", i);
        }

        assertThat(runs(tx -> tx.kept().current(name))).containsExactly(new Note(1), null);
        assertThat(database.rowsIn("commits")).isBetween(256L, 520L);
    }

    @Test
    void aWrongGuessIsNotCommitted() {
        String name = UUID.randomUUID().toString();
        there.write(tx -> tx.update("INSERT INTO notes VALUES (?, 1)", name));
        becomeEarly(here);

        List<Boolean> guessed = runs(tx -> {
            boolean guess = tx.kept().guessNone(name, FIND, () -> params(name));
            tx.updateEach(ADD, guess ? List.of(name) : List.<String>of(), _ -> params(name, 2));
            return guess;
        });

        assertThat(guessed).containsExactly(true, false);
        assertThat(values(name)).containsExactly(1L);
    }

    @Test
    void aGuessFailsIfTheRowsCameAndWentMeanwhile() {
        String name = UUID.randomUUID().toString();

        assertThat(runs(tx -> tx.kept().guessNone(name, FIND, () -> params(name)), () -> change(name, 0)))
                .containsExactly(true, false);
    }

    @Test
    void whatIsRememberedIsNotTrustedAfterAnOrdinaryCommit() {
        Function<Tx, Integer> count =
                tx -> tx.remembered(AtomicInteger.class, AtomicInteger::new).incrementAndGet();
        becomeEarly(here);
        int before = here.write(count::apply);
        there.write(_ -> true);

        assertThat(runs(count)).containsExactly(before + 1, 1);
    }

    @Test
    void twoReplicasNeverHandOutTheSameNumber() {
        List<Long> theirs = new ArrayList<>();

        List<Long> mine = runs(
                tx -> {
                    long lowest = tx.nextNumber();
                    // As many as the microseconds in which the other replica takes its number.
                    for (int i = 0; i < 50_000; i++) {
                        var _ = tx.nextNumber();
                    }
                    return lowest;
                },
                () -> theirs.add(there.write(Command.of(EARLY, _ -> {}, Tx::nextNumber))));

        assertThat(mine.getLast()).isGreaterThan(theirs.getFirst());
    }

    @Test
    void aDecisionThatComesLateIsMadeAgainAtTheTrueTime() {
        List<Long> times = runs(Tx::now, () -> database.advanceClock(Duration.ofSeconds(1)));

        assertThat(times).hasSize(2);
        assertThat(times.getLast() - times.getFirst()).isGreaterThan(900_000);
    }

    @Test
    void replicasShareTheGateUntilOneNeedsItAlone() {
        String holders = "pg_locks WHERE locktype = 'advisory' AND granted AND mode = '%s' AND database ="
                + " (SELECT oid FROM pg_database WHERE datname = current_database())";
        Command<Long> countSharers = Command.of(SHARING, _ -> {}, _ -> database.rowsIn(holders.formatted("ShareLock")));
        Command<Long> countSoleHolders =
                Command.of(SHARING, Tx::requireGateAlone, _ -> database.rowsIn(holders.formatted("ExclusiveLock")));

        long sharers = here.write(Command.of(SHARING, _ -> {}, _ -> there.write(countSharers)));
        long soleHolders = here.write(countSoleHolders);

        assertThat(sharers).isEqualTo(2);
        assertThat(soleHolders).isEqualTo(1);
    }

    @Test
    void aConnectionThatDiedWhileIdleCostsNoRequest() {
        becomeEarly(there);
        int backend = there.write(tx -> tx.one("SELECT pg_backend_pid()", Row::integer));
        execute(database.url(), "SELECT pg_terminate_backend(%d, 10000)".formatted(backend));

        server.api().post("/locks/after-a-restart").expect(201);
    }

    @Test
    void aCommitThatHappenedIsNotReplayed() {
        String name = UUID.randomUUID().toString();
        Command<Boolean> inDoubt = Command.of(EARLY, _ -> {}, tx -> {
            tx.updateEach(ADD, List.of(name), _ -> params(name, 1));
            // As when the wait for the standby is cancelled.
            tx.session.holdBack("DO 'BEGIN RAISE WARNING ''in doubt''; END'");
            return true;
        });

        assertThatThrownBy(() -> here.write(inDoubt)).isInstanceOf(StoreUnavailableException.class);
        assertThat(values(name)).containsExactly(1L);
    }

    @Test
    void aReplicaDoesNotShareTheGateWithWhatItsLostConnectionLeftOpen() throws SQLException {
        String name = UUID.randomUUID().toString();
        int backend = here.write(tx -> tx.one("SELECT pg_backend_pid()", Row::integer));
        // This stands for a step whose commit still waits for the standby when its replica gives up on it.
        try (Session earlier = new Session(DriverManager.getConnection(database.url()), true)) {
            earlier.execute("BEGIN; SELECT pg_advisory_xact_lock_shared('gate'::regclass::oid::bigint)");
            earlier.execute("INSERT INTO notes VALUES (?, 1)", name);
            execute(database.url(), "SELECT pg_terminate_backend(%d, 10000)".formatted(backend));

            var next = here.writeInBackground(
                    Command.of(SHARING, _ -> {}, tx -> tx.listEach(FIND, List.of(name), Bulk::params, Row::number)));
            await().until(() -> next.isDone() || database.rowsIn(WAITING_AT_THE_GATE) > 0);
            earlier.execute("COMMIT");

            assertThat(next.join()).containsExactly(1L);
        }
    }

    @Test
    void nothingIsTrustedIfTheDatabaseHasForgottenTheLastCommit() {
        String name = kept(1);
        // Behind a pooler, a replica keeps its connection when a standby that lags behind is promoted.
        execute(database.url(), "DELETE FROM commits");

        assertThat(runs(tx -> tx.kept().current(name))).endsWith((KeptRows) null);
    }

    private String kept(int count) {
        String name = UUID.randomUUID().toString();
        becomeEarly(here);
        write(here, tx -> tx.kept().keep(name, new Note(count), true));
        becomeEarly(here);
        return name;
    }

    private void change(String name, int count) {
        write(there, tx -> tx.kept().keep(name, new Note(count), true));
    }

    private static void write(Store store, Consumer<Tx> change) {
        store.write(Command.of(EARLY, change, _ -> true));
    }

    /** Gets past the pause that follows a transaction that had to start over. */
    private static void becomeEarly(Store store) {
        while (!store.write(Command.of(EARLY, _ -> {}, Tx::beganEarly))) {
            Thread.onSpinWait();
        }
    }

    private <T> List<T> runs(Function<Tx, T> decide) {
        return runs(decide, () -> {}, false);
    }

    private <T> List<T> runs(Function<Tx, T> decide, Runnable meanwhile) {
        return runs(decide, meanwhile, true);
    }

    /** What each run of the command that got to its end decided. {@code meanwhile} follows the early one. */
    private <T> List<T> runs(Function<Tx, T> decide, Runnable meanwhile, boolean catchUpFirst) {
        if (catchUpFirst) {
            becomeEarly(here);
        }
        List<T> decisions = new ArrayList<>();
        write(here, tx -> {
            decisions.add(decide.apply(tx));
            if (tx.beganEarly()) {
                meanwhile.run();
            }
        });
        return decisions;
    }

    private List<Long> values(String name) {
        return here.read(sql -> sql.list("SELECT value FROM notes WHERE name = ? ORDER BY value", Row::number, name));
    }
}
