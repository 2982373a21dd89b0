package io.sluice.store;

import java.io.Closeable;
import java.sql.SQLException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** All that differs between SQLite and PostgreSQL. */
sealed interface Engine extends Closeable permits Sqlite, Postgres {
    Session openWriter() throws SQLException;

    <T extends @Nullable Object> T read(Function<Sql, T> query) throws SQLException;

    /** Opens a transaction, and brings the memory up to date with other replicas' commits. */
    Tx begin(Session writer, Memory memory, Plan plan) throws SQLException;

    /** Returns the store's last number after the commit. */
    long commit(Tx tx) throws SQLException;

    /** Whether that transaction, whose commit failed with an outage, is known to have left no trace. */
    default boolean isLost(Tx tx) {
        return false;
    }

    default boolean hasShortcuts() {
        return false;
    }

    /** Whether the store itself is in trouble, as opposed to one statement being wrong. */
    boolean isOutage(SQLException e);

    /** Why an outage refuses writes, in words that are safe to show to any caller. */
    String explain(SQLException e);

    /** Whether a failed commit certainly did not happen, because a statement that was sent with it was at fault. */
    default boolean blamesAStatement(SQLException e) {
        return false;
    }

    /** The store's clock in microseconds, estimated without a query. */
    long now();
}
