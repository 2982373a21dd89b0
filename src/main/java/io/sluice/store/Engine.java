package io.sluice.store;

import java.io.Closeable;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.MigrationState;
import org.springframework.boot.diagnostics.FailureAnalyzedException;

/** All that differs between SQLite and PostgreSQL. */
sealed interface Engine extends Closeable permits Sqlite, Postgres {
    Session openWriter() throws SQLException;

    Session borrowReader() throws SQLException;

    /** Opens a transaction once no other is open, and then reads the clock. */
    Tx begin(Session writer) throws SQLException;

    void commit(Tx tx) throws SQLException;

    /** Whether the store itself is in trouble, as opposed to one statement being wrong. */
    boolean isOutage(SQLException e);

    /** Whether an error during a commit is certainly that of a statement sent with it, so that nothing was committed. */
    default boolean blamesAStatement(SQLException e) {
        return false;
    }

    /** The store's clock, as well as it can be told without asking. */
    long now();

    static void migrate(DataSource database, Map<String, String> spellings) {
        Flyway flyway = Flyway.configure(Engine.class.getClassLoader())
                .dataSource(database)
                .locations("classpath:db")
                .placeholders(spellings)
                .ignoreMigrationPatterns(new String[0])
                .load();
        if (Stream.of(flyway.info().applied()).anyMatch(step -> step.getState() == MigrationState.FUTURE_SUCCESS)) {
            throw new FailureAnalyzedException(
                    "This store was upgraded by a newer version of Sluice.",
                    "Run that version, or restore a backup from before the upgrade.");
        }
        flyway.migrate();
    }
}
