package io.sluice.store;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteConnection;

/**
 * A connection and its prepared statements, for one thread. Over a network a round trip costs more than most statements
 * do, so writes whose result nobody needs can be held back and sent along with the next statement.
 */
final class Session implements AutoCloseable {
    private static final int MOST_PREPARED = 128;

    final Connection connection;
    final boolean takesArrays;
    private final SequencedMap<String, PreparedStatement> statements = new LinkedHashMap<>(16, 0.75f, true);
    private Script heldBack = new Script();
    private @Nullable Beginning beginning;

    /** The statements that open a transaction. */
    interface Beginning {
        void write(Script script);

        /** Is given the result of the last of those statements. */
        void read(ResultSet results) throws SQLException;
    }

    Session(Connection connection, boolean takesArrays) {
        this.connection = connection;
        this.takesArrays = takesArrays;
    }

    /** Holds the beginning back too. It is written only when the first statement is sent. */
    void beginWith(Beginning held) {
        beginning = held;
    }

    void beginNow(Beginning now) throws SQLException {
        beginning = now;
        send();
    }

    void holdBack(String sql, @Nullable Object... arguments) {
        heldBack.add(sql, arguments);
    }

    /** Sends the held-back statements and this one together, and returns it positioned at its own first result. */
    PreparedStatement execute(String sql, @Nullable Object... arguments) throws SQLException {
        holdBack(sql, arguments);
        return send();
    }

    private PreparedStatement send() throws SQLException {
        Script script = new Script();
        Beginning first = beginning;
        if (first != null) {
            first.write(script);
        }
        int ofBeginning = script.size();
        script.addAll(heldBack);
        forgetHeldBack();
        PreparedStatement statement = prepare(script.sql(), script.arguments.toArray());
        statement.execute();
        for (int position = 1; position <= script.size(); position++) {
            if (first != null && position == ofBeginning) {
                first.read(statement.getResultSet());
            }
            if (position < script.size()) {
                statement.getMoreResults();
            }
        }
        return statement;
    }

    ResultSet query(String sql, @Nullable Object... arguments) throws SQLException {
        return beginning == null && heldBack.size() == 0
                ? prepare(sql, arguments).executeQuery()
                : execute(sql, arguments).getResultSet();
    }

    void rollBack() throws SQLException {
        forgetHeldBack();
        // Asking the driver costs no round trip, and a needless ROLLBACK would put a warning in the database's log.
        if (!(connection instanceof BaseConnection postgres)
                || postgres.getTransactionState() != TransactionState.IDLE) {
            execute("ROLLBACK");
        }
    }

    private void forgetHeldBack() {
        heldBack = new Script();
        beginning = null;
    }

    PreparedStatement prepare(String sql, @Nullable Object... arguments) throws SQLException {
        PreparedStatement statement = statements.get(sql);
        if (statement == null) {
            if (statements.size() == MOST_PREPARED) {
                statements.pollFirstEntry().getValue().close();
            }
            statement = connection.prepareStatement(
                    connection instanceof SQLiteConnection ? withOpaqueParameters(sql) : sql);
            statements.put(sql, statement);
        }
        for (int i = 0; i < arguments.length; i++) {
            statement.setObject(i + 1, arguments[i]);
        }
        return statement;
    }

    /**
     * SQLite compiles a statement again on every run if the value of a parameter could change its plan, as in a LIMIT or
     * beside a partial index. It does not look behind a plus sign, which leaves a value of any type as it is.
     */
    private static String withOpaqueParameters(String sql) {
        return sql.replace("?", "+?");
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
