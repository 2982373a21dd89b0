package io.sluice.store;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A connection and its prepared statements, for one thread. */
final class Session implements AutoCloseable {
    final Connection connection;
    final boolean takesArrays;
    private final Map<String, PreparedStatement> statements = new HashMap<>();

    Session(Connection connection, boolean takesArrays) {
        this.connection = connection;
        this.takesArrays = takesArrays;
    }

    PreparedStatement prepare(String sql, @Nullable Object... arguments) throws SQLException {
        PreparedStatement statement = statements.get(sql);
        if (statement == null) {
            statement = connection.prepareStatement(sql);
            statements.put(sql, statement);
        }
        for (int i = 0; i < arguments.length; i++) {
            statement.setObject(i + 1, arguments[i]);
        }
        return statement;
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
