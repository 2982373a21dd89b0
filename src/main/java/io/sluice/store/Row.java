package io.sluice.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The current row of a query. Each call reads the next column, in the order of the SELECT. */
public final class Row {
    private final ResultSet results;
    private int column;

    @FunctionalInterface
    public interface Mapper<T> {
        T map(Row row) throws SQLException;
    }

    Row(ResultSet results) {
        this.results = results;
    }

    boolean advance() throws SQLException {
        column = 0;
        return results.next();
    }

    public void skip() {
        column++;
    }

    public long number() throws SQLException {
        return results.getLong(++column);
    }

    public @Nullable Long numberOrNull() throws SQLException {
        long value = number();
        return value == 0 && results.wasNull() ? null : value;
    }

    public long numberOr(long ifNull) throws SQLException {
        long value = number();
        return results.wasNull() ? ifNull : value;
    }

    public int integer() throws SQLException {
        return results.getInt(++column);
    }

    public @Nullable Integer integerOrNull() throws SQLException {
        int value = integer();
        return value == 0 && results.wasNull() ? null : value;
    }

    /** An array, which only PostgreSQL has. */
    Integer[] integers() throws SQLException {
        return (Integer[]) results.getArray(++column).getArray();
    }

    public boolean flag() throws SQLException {
        return results.getBoolean(++column);
    }

    public String text() throws SQLException {
        return Objects.requireNonNull(textOrNull());
    }

    public @Nullable String textOrNull() throws SQLException {
        return results.getString(++column);
    }

    public byte[] bytes() throws SQLException {
        return Objects.requireNonNull(bytesOrNull());
    }

    public byte @Nullable [] bytesOrNull() throws SQLException {
        return results.getBytes(++column);
    }
}
