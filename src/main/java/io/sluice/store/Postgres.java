package io.sluice.store;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.sql.SQLWarning;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.PGConnection;
import org.postgresql.PGProperty;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.boot.diagnostics.FailureAnalyzedException;

/**
 * The shared engine. Every write transaction first passes one gate, an advisory lock. That orders the writes of all
 * replicas just as SQLite's single writer does, so no rule needs row locks and none can deadlock.
 */
final class Postgres implements Engine {
    static final Map<String, String> SPELLINGS = Map.of(
            "id", "BIGINT",
            "text", "TEXT COLLATE \"C\"",
            "bytes", "BYTEA",
            "clustered", "",
            "clock_function", """
                    CREATE FUNCTION clock_micros() RETURNS BIGINT LANGUAGE SQL
                    AS 'SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::BIGINT';""",
            "retire_clock_micros", """
                    ALTER FUNCTION clock_micros RENAME TO store_clock;
                    CREATE FUNCTION clock_micros() RETURNS BIGINT LANGUAGE plpgsql
                    AS 'BEGIN RAISE object_not_in_prerequisite_state
                        USING MESSAGE = ''A newer version of Sluice has upgraded the store. Replace this replica.''; END';""");

    /**
     * The timeouts cut off a replica that freezes inside the gate, and {@link #commit} needs to be sent warnings. The
     * others make the planner use the indexes: these tables grow and shrink faster than their statistics follow.
     */
    private static final String SETTINGS = """
            SELECT set_config(name, value, %b) FROM (VALUES
                ('idle_in_transaction_session_timeout', '2000'), ('lock_timeout', '700'),
                ('client_min_messages', 'warning'),
                ('enable_seqscan', 'off'), ('enable_bitmapscan', 'off'), ('enable_sort', 'off'),
                ('enable_hashjoin', 'off'), ('enable_mergejoin', 'off'), ('max_parallel_workers_per_gather', '0'),
                ('jit', 'off'), ('plan_cache_mode', 'force_generic_plan')) AS setting (name, value)""";

    /** Under a stricter default, a transaction would see the store as it was before its wait at the gate. */
    private static final String BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED; ";

    private static final String ENTER = """
            SELECT pg_advisory_xact_lock('gate'::regclass::oid::bigint);
            SELECT store_clock(), last_number, schema_version FROM gate""";

    /** The idle timeout misses a replica that froze half-way through sending a statement or reading its answer. */
    private static final String EVICT_FROZEN_HOLDER = """
            SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
            WHERE locktype = 'advisory' AND objid = 'gate'::regclass::oid AND granted
              AND datname = current_database() AND wait_event_type = 'Client'
              AND state_change < clock_timestamp() - interval '2 seconds'""";

    private static final Duration STALE_CLOCK = Duration.ofMillis(100);
    private static final int TRIES_AT_THE_GATE = 5;
    private static final String LOCK_NOT_AVAILABLE = "55P03";
    private static final String UPGRADED = "A newer version of Sluice has upgraded the store. Replace this replica.";
    private static final String NOTICE = "00000";
    private static final String RESOLUTION_UNKNOWN = "08007";
    private static final List<String> OUTAGE_STATES =
            List.of("08", "25006", "25P03", "28", "3D", "40", "53", "55", "57", "58");

    private final PGSimpleDataSource database;
    private final HikariDataSource readers = new HikariDataSource();
    private final boolean behindPooler;
    private final String begin;
    private final StoreSettings settings;
    private final int schemaVersion;
    private volatile @Nullable String unusable;
    private volatile long clockOffset = Long.MIN_VALUE;

    Postgres(String url, String user, String password, StoreSettings settings) throws SQLException {
        this.settings = settings;
        database = dataSource(url, user, password);
        try (Session session = new Session(database.getConnection(), true)) {
            Sql sql = new Sql(session);
            Durability.of(sql).require(settings);
            // A pooler announces a made-up process id. Behind one, settings and statements last for one transaction.
            int announced = session.connection.unwrap(PGConnection.class).getBackendPID();
            behindPooler = sql.one("SELECT pg_backend_pid()", Row::integer) != announced;
        }
        if (behindPooler) {
            database.setPrepareThreshold(0);
        }
        begin = BEGIN + (behindPooler ? SETTINGS.formatted(true) + "; " : "") + ENTER;
        int socketTimeout = database.getSocketTimeout();
        database.setSocketTimeout(0);
        Migrations migrations = new Migrations(database, SPELLINGS, Migrations.LOCATION);
        new RollingUpgrade(database, migrations).run();
        schemaVersion = migrations.latest;
        database.setSocketTimeout(socketTimeout);

        readers.setDataSource(database);
        readers.setMaximumPoolSize(8);
        readers.setMinimumIdle(2);
        readers.setConnectionTimeout(3_000);
        readers.setValidationTimeout(1_000);
        if (!behindPooler) {
            readers.setConnectionInitSql(SETTINGS.formatted(false));
        }
    }

    private static PGSimpleDataSource dataSource(String url, String user, String password) {
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setUrl(url);
        if (!user.isEmpty()) {
            source.setUser(user);
        }
        if (!password.isEmpty()) {
            source.setPassword(password);
        }
        Map<PGProperty, String> defaults = Map.of(
                PGProperty.APPLICATION_NAME, "sluice",
                PGProperty.CONNECT_TIMEOUT, "2",
                // A host that accepts and then says nothing must leave time to try the next.
                PGProperty.SSL_RESPONSE_TIMEOUT, "2000",
                PGProperty.LOGIN_TIMEOUT, "5",
                PGProperty.SOCKET_TIMEOUT, "5",
                PGProperty.TCP_KEEP_ALIVE, "true",
                PGProperty.TARGET_SERVER_TYPE, "primary",
                PGProperty.HOST_RECHECK_SECONDS, "1",
                // The detail of a server error can quote a row, and so a lease or a header.
                PGProperty.LOG_SERVER_ERROR_DETAIL, "false");
        var given = Driver.parseURL(url, null);
        defaults.forEach((property, value) -> {
            if (given == null || !property.isPresent(given)) {
                source.setProperty(property, value);
            }
        });
        return source;
    }

    /** Whether LISTEN works here. */
    boolean keepsSessions() {
        return !behindPooler;
    }

    Connection connect() throws SQLException {
        return database.getConnection();
    }

    @Override
    public Session openWriter() throws SQLException {
        Session writer = new Session(connect(), true);
        try {
            if (!behindPooler) {
                writer.prepare(SETTINGS.formatted(false)).execute();
            }
            // After a failover this is another server, with settings of its own.
            requireUsable(writer);
            return writer;
        } catch (SQLException | SqlFailure e) {
            Session.discard(writer);
            throw e instanceof Unusable known ? known : new SQLTransientException(e.getMessage(), e);
        }
    }

    /** A server that answers, but that this replica must not write to. */
    private static final class Unusable extends SQLTransientException {
        Unusable(String reason) {
            super(reason);
        }
    }

    /** Every heartbeat asks again, since a standby can join or a setting change at any time. */
    void requireUsable(Session session) throws SQLException {
        Sql sql = new Sql(session);
        String reason;
        try {
            Durability.of(sql).require(settings);
            reason = sql.one("SELECT schema_version FROM gate", Row::integer) > schemaVersion ? UPGRADED : null;
        } catch (FailureAnalyzedException e) {
            reason = e.getMessage();
        }
        unusable = reason;
        if (reason != null) {
            throw new Unusable(reason);
        }
    }

    @Override
    public Session borrowReader() throws SQLException {
        return new Session(readers.getConnection(), true);
    }

    @Override
    public Tx begin(Session writer) throws SQLException {
        long asked = System.nanoTime();
        PreparedStatement entering = enter(writer);
        for (int skipped = behindPooler ? 3 : 2; skipped > 0; skipped--) {
            entering.getMoreResults();
        }
        try (ResultSet gate = entering.getResultSet()) {
            gate.next();
            String refusal = gate.getInt(3) > schemaVersion ? UPGRADED : unusable;
            if (refusal != null) {
                throw new Unusable(refusal);
            }
            // After a long wait the answer may be old, if this process was frozen when it came.
            long now = gate.getLong(1);
            if (!noteClock(now, asked)) {
                long askedAgain = System.nanoTime();
                now = new Sql(writer).one("SELECT store_clock()", Row::number);
                noteClock(now, askedAgain);
            }
            return new Tx(writer, now, gate.getLong(2));
        }
    }

    /** Waits for the gate in several short tries, and between them disconnects a holder that has frozen. */
    private PreparedStatement enter(Session writer) throws SQLException {
        for (int tried = 1; ; tried++) {
            try {
                return writer.execute(begin);
            } catch (SQLException e) {
                if (!LOCK_NOT_AVAILABLE.equals(e.getSQLState()) || tried == TRIES_AT_THE_GATE) {
                    throw e;
                }
                writer.execute("ROLLBACK; " + EVICT_FROZEN_HOLDER);
            }
        }
    }

    /**
     * Always writes a new number, for two reasons. It tells the other replicas that their remembered rows are stale.
     * And only a transaction that writes waits for the standby, which makes sure that what it read survives a failover.
     */
    @Override
    public void commit(Tx tx) throws SQLException {
        PreparedStatement committing = tx.session.execute("UPDATE gate SET last_number = ?; COMMIT", tx.nextNumber());
        for (SQLWarning warning = committing.getWarnings(); warning != null; warning = warning.getNextWarning()) {
            // If the wait for the standby is cancelled, the commit seems to succeed and only a warning shows it.
            if (!NOTICE.equals(warning.getSQLState())) {
                throw new SQLException(warning.getMessage(), RESOLUTION_UNKNOWN);
            }
        }
    }

    @Override
    public String explain(SQLException e) {
        return switch (String.valueOf(e.getSQLState())) {
            case "53100" -> "The database's disk is full.";
            case "25006" -> "The database is read-only.";
            default ->
                e instanceof Unusable
                        ? String.valueOf(e.getMessage())
                        : "The database cannot be reached, or takes no writes.";
        };
    }

    @Override
    public boolean blamesAStatement(SQLException e) {
        return Stream.of("22", "23", "42", "54").anyMatch(String.valueOf(e.getSQLState())::startsWith);
    }

    @Override
    public boolean isOutage(SQLException e) {
        String state = e.getSQLState();
        return e instanceof SQLTransientException
                || state == null
                || OUTAGE_STATES.stream().anyMatch(state::startsWith);
    }

    /**
     * Takes a reading of the database's clock, and returns whether it came promptly. A slow answer may be old, so it
     * can only move the estimate ahead.
     */
    boolean noteClock(long now, long askedNanos) {
        long nanos = System.nanoTime();
        boolean prompt = nanos - askedNanos < STALE_CLOCK.toNanos();
        clockOffset = Math.max(now - nanos / 1_000, prompt ? Long.MIN_VALUE : clockOffset);
        return prompt;
    }

    @Override
    public long now() {
        return clockOffset + System.nanoTime() / 1_000;
    }

    @Override
    public void close() {
        readers.close();
    }
}
