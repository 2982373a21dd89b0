package io.sluice.store;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Begins and commits the write transactions on PostgreSQL. Each passes one advisory lock, the gate. That orders the
 * writes of all replicas just as SQLite's single writer does, so no rule needs row locks and none can deadlock.
 *
 * <p>Each commit leaves a row in {@code commits}. At the gate a transaction reads those that are new to it, and so
 * learns which part of its {@link Memory} is out of date. If it has already decided on such a part, the database marks
 * it as stale. It then ignores the writes that were sent along, so the gate can be passed and left in one round trip.
 */
final class Gate {
    /** The condition on each write that may be sent before the answer from the gate is known. */
    static final String UNLESS_STALE = "current_setting('sluice.stale', TRUE) IS DISTINCT FROM 'true'";

    static final String LOCK_NOT_AVAILABLE = "55P03";

    /** A transaction that was decided early is stale if it gets to the gate this much later than predicted. */
    private static final Duration LATEST = Duration.ofMillis(50);

    /** A replica that has missed this many commits reads no further, and forgets all that it knew. */
    private static final int MOST_READ = 64;

    private static final int COMMITS_KEPT = 256;
    private static final int TRIES = 5;
    private static final String NOTICE = "00000";
    private static final String RESOLUTION_UNKNOWN = "08007";

    /** Under a stricter default, a transaction would see the store as it was before its wait at the gate. */
    private static final String BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED";

    private static final String ALONE = "SELECT pg_advisory_xact_lock('gate'::regclass::oid::bigint)";
    private static final String SHARED = "SELECT pg_advisory_xact_lock_shared('gate'::regclass::oid::bigint)";

    /** Newest first, so that it never steps over the deleted rows that an open snapshot keeps. */
    private static final String SINCE =
            "SELECT * FROM commits WHERE number > ? ORDER BY number DESC LIMIT " + MOST_READ;

    /**
     * If the last commit that this replica knew is gone, the database has gone back in time. Behind a pooler that does
     * not end the connection.
     */
    private static final String CATCH_UP = """
            WITH since AS (%s), seen AS MATERIALIZED (
                SELECT store_clock() AS now, (SELECT schema_version FROM gate) AS version, max(number) AS newest,
                       count(*) = %d OR NOT EXISTS (SELECT FROM commits WHERE number = ?) AS missed_some,
                       coalesce(bool_or(broad), FALSE) AS any_broad,
                       bool_or(changed && ?::int[] OR (first_given <= ? AND last_given >= ?)) AS clash
                FROM since)
            SELECT now, version, newest, missed_some, any_broad, ARRAY(SELECT unnest(changed) FROM since),
                   set_config('sluice.stale', (? AND (
                       now NOT BETWEEN ? AND ? OR version > ? OR missed_some OR (any_broad AND ?) OR clash IS TRUE
                       OR NOT %s))::text, TRUE)::bool
            FROM seen""".formatted(SINCE, MOST_READ, UNLESS_STALE);

    /** Only a transaction that writes waits for the standby, so this also makes what it read survive a failover. */
    private static final String COMMIT = """
            INSERT INTO commits SELECT greatest(?, (SELECT max(number) + 1 FROM commits)), ?, ?, ?, ?, ?::int[]
            WHERE %s RETURNING number;
            COMMIT""".formatted(UNLESS_STALE);

    private static final String TRIM = """
            DELETE FROM commits
            WHERE number >= ? AND number < (SELECT number FROM commits ORDER BY number DESC OFFSET %d LIMIT 1)""".formatted(COMMITS_KEPT);

    /** The idle timeout misses a replica that froze half-way through sending a statement or reading its answer. */
    private static final String EVICT_FROZEN_HOLDER = """
            SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
            WHERE locktype = 'advisory' AND objid = 'gate'::regclass::oid AND granted
              AND datname = current_database() AND wait_event_type = 'Client'
              AND state_change < clock_timestamp() - interval '2 seconds'""";

    private final ClockEstimate clock;
    private final int schemaVersion;
    private final List<String> opening;

    private int commitsUntilTrim;

    /** The numbers of this replica's last two commits that trimmed the table. All rows below the older one are gone. */
    private long lastTrim;

    private long trimBeforeLast;

    /** @param settings statements that each transaction must begin with */
    Gate(ClockEstimate clock, int schemaVersion, List<String> settings) {
        this.clock = clock;
        this.schemaVersion = schemaVersion;
        opening = List.copyOf(settings);
    }

    Tx begin(Session writer, Memory memory, Plan plan) throws SQLException {
        if (plan.takes(Shortcut.DECIDE_EARLY)) {
            ClockEstimate.Prediction start = clock.predict(System.nanoTime());
            Tx tx = new Tx(writer, memory, plan, start.micros(), start.answeredNanos());
            writer.beginWith(new Entry(memory, plan, tx));
            return tx;
        }
        long now = enter(writer, memory, plan);
        return new Tx(writer, memory, plan, now, System.nanoTime());
    }

    /** Waits for the gate in several short tries, and between them disconnects a holder that has frozen. */
    private long enter(Session writer, Memory memory, Plan plan) throws SQLException {
        for (int tried = 1; ; tried++) {
            Entry entry = new Entry(memory, plan, null);
            try {
                writer.beginNow(entry);
            } catch (SQLException e) {
                if (!LOCK_NOT_AVAILABLE.equals(e.getSQLState()) || tried == TRIES) {
                    throw e;
                }
                writer.execute("ROLLBACK; " + EVICT_FROZEN_HOLDER);
                continue;
            }
            // After a long wait the answer may be old, if this process was frozen when it came.
            return entry.prompt ? entry.now : readClock(writer);
        }
    }

    private long readClock(Session writer) {
        long asked = System.nanoTime();
        long now = new Sql(writer).one("SELECT store_clock()", Row::number);
        clock.note(now, asked, System.nanoTime());
        return now;
    }

    /** One passing of the gate. */
    private final class Entry implements Session.Beginning {
        private final Memory memory;
        private final Plan plan;
        private final @Nullable Tx early;
        private long askedNanos;
        private long now;
        private boolean prompt;

        /** @param early the transaction, if it has begun to decide already */
        Entry(Memory memory, Plan plan, @Nullable Tx early) {
            this.memory = memory;
            this.plan = plan;
            this.early = early;
        }

        @Override
        public void write(Script script) {
            KeptRowsTx kept = early == null ? new KeptRowsTx(memory, false) : early.kept();
            Tx.Given given = early == null ? Tx.Given.NONE : early.given();
            long predicted = early == null ? 0 : early.now();
            script.add(BEGIN);
            opening.forEach(script::add);
            script.add(plan.takes(Shortcut.SHARE_GATE) ? SHARED : ALONE);
            kept.assumedEmpty.forEach((query, rows) -> script.add(query.staleIfAny, query.columns(rows, row -> row)));
            script.add(
                    CATCH_UP,
                    memory.lastNumber,
                    memory.lastNumber,
                    hashes(kept.assumedUnchanged),
                    given.last(),
                    Math.max(given.first(), 1),
                    early != null,
                    predicted,
                    predicted + Micros.of(LATEST),
                    schemaVersion,
                    early != null && early.usesRemembered());
            askedNanos = System.nanoTime();
        }

        @Override
        public void read(ResultSet results) throws SQLException {
            Row row = new Row(results);
            row.advance();
            now = row.number();
            prompt = clock.note(now, askedNanos, System.nanoTime());
            if (row.integer() > schemaVersion) {
                throw Postgres.Unusable.upgraded();
            }
            long newest = row.numberOr(memory.lastNumber);
            memory.othersHaveWritten |= newest != memory.lastNumber && memory.lastNumber != Memory.UNKNOWN;
            memory.lastNumber = newest;
            boolean missedSome = row.flag();
            if (missedSome) {
                memory.outdateAll();
            }
            boolean anyBroad = row.flag();
            if (anyBroad) {
                memory.remembered.clear();
            }
            for (int hash : row.integers()) {
                memory.outdate(hash);
            }
            boolean stale = row.flag();
            if (stale) {
                throw new StartOver(Shortcut.DECIDE_EARLY);
            } else if (early != null) {
                early.kept().passedTheGate();
            }
        }
    }

    /** Returns the commit's number. */
    long commit(Tx tx) throws SQLException {
        if (commitsUntilTrim == 0) {
            tx.session.holdBack(TRIM, trimBeforeLast);
        }
        Tx.Given given = tx.given();
        PreparedStatement committing = tx.session.execute(
                COMMIT,
                Math.max(tx.lastNumber(), tx.now()),
                tx.token,
                given.first(),
                given.last(),
                tx.isBroad(),
                hashes(tx.kept().changedNames));
        for (SQLWarning warning = committing.getWarnings(); warning != null; warning = warning.getNextWarning()) {
            // If the wait for the standby is cancelled, the commit seems to succeed and only a warning shows it.
            if (!NOTICE.equals(warning.getSQLState())) {
                throw new SQLException(warning.getMessage(), RESOLUTION_UNKNOWN);
            }
        }
        try (ResultSet inserted = committing.getResultSet()) {
            inserted.next();
            long number = inserted.getLong(1);
            if (commitsUntilTrim-- == 0) {
                commitsUntilTrim = COMMITS_KEPT;
                trimBeforeLast = lastTrim;
                lastTrim = number;
            }
            return number;
        }
    }

    /** Whether that transaction, whose commit got no answer, has certainly not committed and never will. */
    boolean isLost(Tx tx, Session writer) throws SQLException {
        // One that is still on its way to the gate will be stale by then. One that has passed it is waited for.
        LockSupport.parkNanos(LATEST.toNanos());
        long now = enter(writer, new Memory(), Plan.PLAIN);
        List<Long> tokens = new Sql(writer).list("SELECT token FROM (" + SINCE + ") since", Row::number, tx.follows);
        writer.rollBack();
        return now > tx.now() + Micros.of(LATEST) && tokens.size() < MOST_READ && !tokens.contains(tx.token);
    }

    private static int[] hashes(Collection<String> names) {
        return names.stream().mapToInt(String::hashCode).toArray();
    }
}
