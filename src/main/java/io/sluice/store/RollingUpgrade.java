package io.sluice.store;

import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import javax.sql.DataSource;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.callback.BaseCallback;
import org.flywaydb.core.api.callback.Context;
import org.flywaydb.core.api.callback.Event;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Migrates a PostgreSQL store that replicas of an older version may still be using. It takes their pools away, waits
 * until they have recorded their calls, and then migrates inside the gate, in the commit that also shuts them out.
 *
 * <p>Meanwhile it holds a membership. If it dies the old replicas evict it, which deals the pools out again.
 *
 * <p>These statements run on the old schema, so no migration may rename or drop a column that they name.
 */
final class RollingUpgrade extends BaseCallback {
    private static final Logger log = LoggerFactory.getLogger(RollingUpgrade.class);
    private static final Duration POLL = Duration.ofMillis(200);
    private static final Duration MEMBERSHIP = Duration.ofSeconds(10);
    private static final int TRIES = 3;
    private static final String STORED_VERSION = "SELECT max(version::int) FROM flyway_schema_history";

    /** After this long, the calls that can safely be sent again are no longer waited for. */
    private static final Duration LONGEST_WAIT_FOR_REPEATABLE = Duration.ofMinutes(1);

    /** The migration that gave the gate its primary key and its version, and the clock its name. */
    private static final int GATE_MIGRATION = 5;

    /** The migration from which on replicas learn of each other's commits from the table {@code commits}. */
    private static final int COMMITS_MIGRATION = 19;

    /** The timeouts free the gate if this process freezes in it, or a dump keeps a table locked. */
    private static final String ENTER = """
            SET LOCAL idle_in_transaction_session_timeout = '10s'; SET LOCAL lock_timeout = 0;
            SELECT pg_advisory_xact_lock('gate'::regclass::oid::bigint); SET LOCAL lock_timeout = '5s'""";

    /** Counts calls, unless their replica's membership ran out over 10 s ago or their deadline over 30 s ago. */
    private static final String OPEN_CALLS = """
            SELECT count(*) FROM batches
            JOIN items ON items.batch = batches.number AND stage = 2 AND stage <> 0 AND stage <> 3
            JOIN replicas ON replicas.id = items.claimant
            WHERE batches.running > 0 AND replicas.expires_at > CLOCK - 10000000 AND items.deadline > CLOCK - 30000000
              AND (? OR effect NOT IN ('NONE', 'IDEMPOTENT') OR attempts - attempt_base >= max_attempts)""";

    private final DataSource database;
    private final Migrations migrations;
    private final String clock;
    private final long startedNanos = System.nanoTime();
    private long replicaId;
    private boolean insideGate;

    RollingUpgrade(DataSource database, Migrations migrations) {
        this.database = database;
        this.migrations = migrations;
        clock = migrations.stored < GATE_MIGRATION ? "clock_micros()" : "store_clock()";
    }

    void run() throws SQLException {
        for (int tried = 1; ; tried++) {
            try {
                if (migrations.stored > 0 && migrations.stored < migrations.latest) {
                    awaitOldCalls();
                }
                insideGate = false;
                migrations.apply(this);
                return;
            } catch (FlywayException | SqlFailure e) {
                if (tried == TRIES || migrations.stored == 0) {
                    throw e;
                }
            }
        }
    }

    private void awaitOldCalls() throws SQLException {
        try (Session session = new Session(database.getConnection(), true)) {
            Sql sql = new Sql(session);
            for (boolean first = true; ; first = false) {
                sql.update("BEGIN ISOLATION LEVEL READ COMMITTED; " + ENTER);
                long calls = 0;
                // Another new replica may have migrated meanwhile, and then the pools are in the right hands.
                if (sql.one(STORED_VERSION, Row::integer) == migrations.stored && hasReplicas(sql)) {
                    takePools(sql);
                    calls = openCalls(sql);
                }
                sql.update("COMMIT");
                if (calls == 0) {
                    return;
                } else if (first) {
                    log.info("The upgrade waits for {} calls that replicas of the old version have under way", calls);
                }
                LockSupport.parkNanos(POLL.toNanos());
            }
        }
    }

    /** Repeated at every poll, since the old replicas reassign the pools whenever one of them joins or leaves. */
    private void takePools(Sql sql) {
        if (replicaId == 0 && migrations.stored < GATE_MIGRATION) {
            // These tables have no primary key yet, so in a publication they cannot be updated without this.
            sql.update("ALTER TABLE gate REPLICA IDENTITY FULL; ALTER TABLE batch_numbers REPLICA IDENTITY FULL");
        }
        // The new number also tells the old replicas that the rows they remember are out of date.
        long number = sql.one(
                migrations.stored < COMMITS_MIGRATION
                        ? "UPDATE gate SET last_number = last_number + 1 RETURNING last_number"
                        : "INSERT INTO commits SELECT max(number) + 1, 0, max(number) + 1, max(number) + 1, TRUE, '{}' FROM commits RETURNING number",
                Row::number);
        String expiry = clock + " + " + Micros.of(MEMBERSHIP);
        if (sql.update("UPDATE replicas SET expires_at = " + expiry + " WHERE id = ?", replicaId) == 0) {
            replicaId = number;
            sql.update("INSERT INTO replicas VALUES (?, " + expiry + ", TRUE)", replicaId);
        }
        sql.update("UPDATE pools SET runner = 0, version = version + 1 WHERE runner <> 0");
    }

    private long openCalls(Sql sql) {
        boolean awaitRepeatable = System.nanoTime() - startedNanos < LONGEST_WAIT_FOR_REPEATABLE.toNanos();
        return sql.one(OPEN_CALLS.replace("CLOCK", clock), Row::number, awaitRepeatable);
    }

    private static boolean hasReplicas(Sql sql) {
        return sql.one("SELECT EXISTS (SELECT FROM replicas)", Row::flag);
    }

    /** Runs on the migrations' own connection, inside their transaction. */
    @Override
    public void handle(Event event, Context context) {
        Sql sql = new Sql(new Session(context.getConnection(), true));
        int version = context.getMigrationInfo().getVersion().getMajor().intValue();
        if (event == Event.BEFORE_EACH_MIGRATE && !insideGate && migrations.stored > 0) {
            sql.update(ENTER);
            insideGate = true;
            if (hasReplicas(sql) && openCalls(sql) > 0) {
                throw new FlywayException("Replicas of the old version keep starting calls");
            }
        } else if (event == Event.AFTER_EACH_MIGRATE && version == migrations.latest) {
            sql.update("UPDATE gate SET schema_version = ?; DELETE FROM replicas", version);
        }
    }

    @Override
    public boolean supports(Event event, Context context) {
        return event == Event.BEFORE_EACH_MIGRATE || event == Event.AFTER_EACH_MIGRATE;
    }
}
