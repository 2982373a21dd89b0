package io.sluice.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs statements on one connection. A row mapper must not run a statement itself. */
public sealed class Sql permits Tx {
    final Session session;

    Sql(Session session) {
        this.session = session;
    }

    /** Returns how many rows changed. */
    public int update(String sql, @Nullable Object... arguments) {
        try {
            return session.execute(sql, arguments).getUpdateCount();
        } catch (SQLException e) {
            throw new SqlFailure(e);
        }
    }

    public <T> List<T> list(String sql, Row.Mapper<T> mapper, @Nullable Object... arguments) {
        try {
            return collect(session.query(sql, arguments), mapper, new ArrayList<>());
        } catch (SQLException e) {
            throw new SqlFailure(e);
        }
    }

    /** For a query that always returns a row. */
    public <T> T one(String sql, Row.Mapper<T> mapper, @Nullable Object... arguments) {
        return list(sql, mapper, arguments).getFirst();
    }

    public <T> @Nullable T first(String sql, Row.Mapper<T> mapper, @Nullable Object... arguments) {
        List<T> rows = list(sql, mapper, arguments);
        return rows.isEmpty() ? null : rows.getFirst();
    }

    /** Runs the statement for each entry. It may be sent with the next statement, which then throws if it fails. */
    public <E> void updateEach(Bulk bulk, Collection<E> entries, Function<E, Bulk.Values> values) {
        if (entries.isEmpty()) {
            return;
        } else if (session.takesArrays) {
            session.holdBack(bulk.setWise, bulk.columns(entries, values));
            return;
        }
        try {
            for (E entry : entries) {
                session.prepare(bulk.perRow, values.apply(entry).values).addBatch();
            }
            session.prepare(bulk.perRow).executeBatch();
        } catch (SQLException e) {
            throw new SqlFailure(e);
        }
    }

    /** Runs the query for each entry, and returns all that was found, in that order. */
    public <E, T> List<T> listEach(
            Bulk bulk, Collection<E> entries, Function<E, Bulk.Values> values, Row.Mapper<T> mapper) {
        List<T> found = new ArrayList<>();
        try {
            if (session.takesArrays && entries.size() > 1) {
                return collect(session.query(bulk.setWise, bulk.columns(entries, values)), mapper, found);
            } else if (bulk.overJsonArray != null && entries.size() > 1) {
                return collect(session.query(bulk.overJsonArray, bulk.jsonArray(entries, values)), mapper, found);
            }
            for (E entry : entries) {
                collect(session.query(bulk.perRow, values.apply(entry).values), mapper, found);
            }
            return found;
        } catch (SQLException e) {
            throw new SqlFailure(e);
        }
    }

    private static <T> List<T> collect(ResultSet rows, Row.Mapper<T> mapper, List<T> into) throws SQLException {
        try (rows) {
            Row row = new Row(rows);
            while (row.advance()) {
                into.add(mapper.map(row));
            }
        }
        return into;
    }
}
