package io.sluice.store;

import java.sql.SQLException;

/** Carries an {@link SQLException} out through a command. */
final class SqlFailure extends RuntimeException {
    final SQLException reason;

    SqlFailure(SQLException reason) {
        super(reason);
        this.reason = reason;
    }
}
