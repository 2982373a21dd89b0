package io.sluice.store;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.PGConnection;
import org.postgresql.PGProperty;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.boot.diagnostics.FailureAnalyzedException;

/** The shared engine: its connections, and whether its server is fit to be used. {@link Gate} orders the writes. */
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
     * The timeouts cut off a replica that freezes inside the gate, and {@link Gate#commit} needs to be sent warnings. The
     * others make the planner use the indexes: these tables grow and shrink faster than their statistics follow.
     */
    private static final String SETTINGS = """
            SELECT set_config(name, value, %b) FROM (VALUES
                ('idle_in_transaction_session_timeout', '2000'), ('lock_timeout', '700'),
                ('client_min_messages', 'warning'),
                ('enable_seqscan', 'off'), ('enable_bitmapscan', 'off'), ('enable_sort', 'off'),
                ('enable_hashjoin', 'off'), ('enable_mergejoin', 'off'), ('max_parallel_workers_per_gather', '0'),
                ('jit', 'off'), ('plan_cache_mode', 'force_generic_plan')) AS setting (name, value)""";

    private static final String UPGRADED = "A newer version of Sluice has upgraded the store. Replace this replica.";
    private static final List<String> OUTAGE_STATES =
            List.of("08", "25006", "25P03", "28", "3D", "40", "53", "55", "57", "58");

    private final PGSimpleDataSource database;
    private final HikariDataSource readers = new HikariDataSource();
    private final boolean behindPooler;
    private final ClockEstimate clock = new ClockEstimate();
    private final Gate gate;
    private final StoreSettings settings;
    private final int schemaVersion;
    private volatile @Nullable String unusable;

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
        int socketTimeout = database.getSocketTimeout();
        database.setSocketTimeout(0);
        Migrations migrations = new Migrations(database, SPELLINGS, Migrations.LOCATION);
        new RollingUpgrade(database, migrations).run();
        schemaVersion = migrations.latest;
        gate = new Gate(clock, schemaVersion, behindPooler ? List.of(SETTINGS.formatted(true)) : List.of());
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
    static final class Unusable extends SQLTransientException {
        Unusable(String reason) {
            super(reason);
        }

        static Unusable upgraded() {
            return new Unusable(UPGRADED);
        }
    }

    /** Every heartbeat asks again, since a standby can join or a setting change at any time. */
    void requireUsable(Session session) throws SQLException {
        Sql sql = new Sql(session);
        String reason;
        try {
            Durability.of(sql).require(settings);
            reason = readVersion(sql) > schemaVersion ? UPGRADED : null;
        } catch (FailureAnalyzedException e) {
            reason = e.getMessage();
        }
        unusable = reason;
        if (reason != null) {
            throw new Unusable(reason);
        }
    }

    /** Reads the clock too, since a statement that waits for nothing gives the best reading. */
    private int readVersion(Sql sql) {
        long asked = System.nanoTime();
        return sql.one("SELECT store_clock(), schema_version FROM gate", row -> {
            clock.note(row.number(), asked, System.nanoTime());
            return row.integer();
        });
    }

    @Override
    public <T extends @Nullable Object> T read(Function<Sql, T> query) throws SQLException {
        try (Session reader = new Session(readers.getConnection(), true)) {
            return query.apply(new Sql(reader));
        }
    }

    @Override
    public Tx begin(Session writer, Memory memory, Plan plan) throws SQLException {
        String refusal = unusable;
        if (refusal != null) {
            throw new Unusable(refusal);
        }
        return gate.begin(writer, memory, plan);
    }

    @Override
    public long commit(Tx tx) throws SQLException {
        return gate.commit(tx);
    }

    @Override
    public boolean isLost(Tx tx) {
        try (Session session = openWriter()) {
            return gate.isLost(tx, session);
        } catch (SQLException | SqlFailure stillInTrouble) {
            return false;
        }
    }

    @Override
    public boolean hasShortcuts() {
        return true;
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
        return Stream.of("22", "23", "42", "54", Gate.LOCK_NOT_AVAILABLE)
                .anyMatch(String.valueOf(e.getSQLState())::startsWith);
    }

    @Override
    public boolean isOutage(SQLException e) {
        String state = e.getSQLState();
        return e instanceof SQLTransientException
                || state == null
                || OUTAGE_STATES.stream().anyMatch(state::startsWith);
    }

    @Override
    public long now() {
        return clock.atLeast(System.nanoTime());
    }

    @Override
    public void close() {
        readers.close();
    }
}
