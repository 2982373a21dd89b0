package io.sluice.store;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A connection and its prepared statements, for one thread. Over a network a round trip costs more than most statements
 * do, so writes whose result nobody needs can be held back and sent along with the next statement.
 */
final class Session implements AutoCloseable {
    private static final int MOST_PREPARED = 128;

    final Connection connection;
    final boolean takesArrays;
    private final SequencedMap<String, PreparedStatement> statements = new LinkedHashMap<>(16, 0.75f, true);
    private final List<String> heldBack = new ArrayList<>();
    private final List<@Nullable Object> heldBackArguments = new ArrayList<>();

    Session(Connection connection, boolean takesArrays) {
        this.connection = connection;
        this.takesArrays = takesArrays;
    }

    void holdBack(String sql, @Nullable Object... arguments) {
        heldBack.add(sql);
        Collections.addAll(heldBackArguments, arguments);
    }

    /** Sends the held-back statements and this one together, and returns it positioned at its own first result. */
    PreparedStatement execute(String sql, @Nullable Object... arguments) throws SQLException {
        int earlier = heldBack.size();
        holdBack(sql, arguments);
        PreparedStatement statement;
        try {
            statement = prepare(earlier == 0 ? sql : String.join(";\n", heldBack), heldBackArguments.toArray());
        } finally {
            forgetHeldBack();
        }
        statement.execute();
        for (int i = 0; i < earlier; i++) {
            statement.getMoreResults();
        }
        return statement;
    }

    ResultSet query(String sql, @Nullable Object... arguments) throws SQLException {
        return heldBack.isEmpty()
                ? prepare(sql, arguments).executeQuery()
                : execute(sql, arguments).getResultSet();
    }

    void rollBack() throws SQLException {
        forgetHeldBack();
        execute("ROLLBACK");
    }

    private void forgetHeldBack() {
        heldBack.clear();
        heldBackArguments.clear();
    }

    PreparedStatement prepare(String sql, @Nullable Object... arguments) throws SQLException {
        PreparedStatement statement = statements.get(sql);
        if (statement == null) {
            if (statements.size() == MOST_PREPARED) {
                statements.pollFirstEntry().getValue().close();
            }
            statement = connection.prepareStatement(sql);
            statements.put(sql, statement);
        }
        for (int i = 0; i < arguments.length; i++) {
            statement.setObject(i + 1, arguments[i]);
        }
        return statement;
    }

    /** Closes one that may be broken. That also rolls back whatever it had open. */
    static void discard(@Nullable Session session) {
        try {
            if (session != null) {
                session.close();
            }
        } catch (SQLException e) {
            LoggerFactory.getLogger(Session.class).debug("A connection to the store did not close cleanly", e);
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
