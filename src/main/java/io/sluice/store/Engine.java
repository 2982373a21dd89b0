package io.sluice.store;

import java.io.Closeable;
import java.sql.SQLException;

/** All that differs between SQLite and PostgreSQL. */
sealed interface Engine extends Closeable permits Sqlite, Postgres {
    Session openWriter() throws SQLException;

    Session borrowReader() throws SQLException;

    /** Opens a transaction once no other is open, and then reads the clock. */
    Tx begin(Session writer) throws SQLException;

    void commit(Tx tx) throws SQLException;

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
