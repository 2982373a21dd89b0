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

    /** Whether an error during a commit is certainly that of a statement sent with it, so that nothing was committed. */
    default boolean blamesAStatement(SQLException e) {
        return false;
    }

    /** The store's clock, as well as it can be told without asking. */
    long now();
}
