package io.sluice.store;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A statement written for one row and run for many. SQLite, being in this process, runs it once a row. PostgreSQL
 * gets each parameter as an array, in one set-wise statement derived from the same text.
 *
 * <p>Parameters carry their type: {@code ?number}, {@code ?text}, {@code ?bytes} or {@code ?flag}. The statement is a
 * SELECT, an INSERT ... VALUES, or an UPDATE or DELETE whose first WHERE is its own. No two rows of one run may change
 * the same stored row.
 */
public final class Bulk {
    private static final Pattern PARAMETER = Pattern.compile("\\?([a-z]+)");
    private static final Pattern INSERT = Pattern.compile("(?s)(INSERT .*?)VALUES \\((.*?)\\)(\\s+ON CONFLICT.*)?");
    private static final Pattern CHANGE = Pattern.compile("(?s)((UPDATE|DELETE FROM) (\\w+).*?)\\sWHERE (.*)");
    private static final Map<String, Type> TYPES = Map.of(
            "number", new Type("int8", Long.class),
            "text", new Type("text", String.class),
            "bytes", new Type("bytea", byte[].class),
            "flag", new Type("bool", Boolean.class));

    final String perRow;
    final String setWise;

    /** For SQLite, if the statement has a form that takes all the rows' one parameter as a JSON array. */
    final @Nullable String overJsonArray;

    /** For a SELECT: marks the transaction as stale if it finds anything. */
    final String staleIfAny;

    private final List<Type> types = new ArrayList<>();

    record Type(String sql, Class<?> java) {}

    /** The parameters of one row, in order. */
    public static final class Values {
        final @Nullable Object[] values;

        private Values(@Nullable Object[] values) {
            this.values = values;
        }

        public Values and(@Nullable Object... more) {
            @Nullable Object[] all = Arrays.copyOf(values, values.length + more.length);
            System.arraycopy(more, 0, all, values.length, more.length);
            return new Values(all);
        }
    }

    public static Values params(@Nullable Object... values) {
        return new Values(values);
    }

    /** Finds rows by a column of numbers that begins an index. SQLite too can do that in one statement. */
    public static Bulk byNumber(String columns, String table, String column) {
        return new Bulk(
                "SELECT %s FROM %s WHERE %s = ?number".formatted(columns, table, column),
                // CROSS JOIN makes the given numbers the outer loop, which keeps their order.
                "SELECT %s FROM (SELECT value AS wanted FROM json_each(?)) given CROSS JOIN %s WHERE %s = given.wanted"
                        .formatted(columns, table, column));
    }

    public Bulk(String sql) {
        this(sql, null);
    }

    private Bulk(String sql, @Nullable String overJsonArray) {
        this.overJsonArray = overJsonArray;
        StringJoiner arrays = new StringJoiner(", ", "unnest(", ")");
        StringJoiner names = new StringJoiner(", ", " AS given(", ")");
        String named = PARAMETER.matcher(sql.strip()).replaceAll(parameter -> {
            Type type = TYPES.get(parameter.group(1));
            if (type == null) {
                throw new IllegalArgumentException("Unknown parameter type in: " + sql);
            }
            types.add(type);
            arrays.add("?::" + type.sql() + "[]");
            names.add("p" + types.size());
            return "given.p" + types.size();
        });
        perRow = PARAMETER.matcher(sql).replaceAll("?");
        setWise = setWise(named, arrays.toString() + names);
        staleIfAny = "SELECT set_config('sluice.stale', 'true', TRUE) WHERE EXISTS (" + setWise + ")";
    }

    /** The arguments of {@link #setWise}: an array for each parameter. */
    <E> Object[] columns(Collection<E> entries, Function<E, Values> values) {
        Object[] columns = new Object[types.size()];
        for (int i = 0; i < columns.length; i++) {
            columns[i] = Array.newInstance(types.get(i).java(), entries.size());
        }
        int position = 0;
        for (E entry : entries) {
            @Nullable Object[] row = values.apply(entry).values;
            for (int i = 0; i < columns.length; i++) {
                ((@Nullable Object[]) columns[i])[position] =
                        row[i] instanceof Integer small ? Long.valueOf(small.longValue()) : row[i];
            }
            position++;
        }
        return columns;
    }

    /** The argument of {@link #overJsonArray}. */
    <E> String jsonArray(Collection<E> entries, Function<E, Values> values) {
        return Arrays.toString((Object[]) columns(entries, values)[0]);
    }

    /**
     * Rewrites the statement for PostgreSQL. OFFSET 0 forces an index look-up for each given row. With a plain join, a
     * plan made while the table was small would go on scanning all of it after it had grown.
     */
    private static String setWise(String sql, String given) {
        Matcher insert = INSERT.matcher(sql);
        if (insert.matches()) {
            String onConflict = insert.group(3) == null ? "" : insert.group(3);
            return insert.group(1) + "SELECT " + insert.group(2) + " FROM " + given + " WHERE " + Gate.UNLESS_STALE
                    + onConflict;
        }
        Matcher change = CHANGE.matcher(sql);
        if (change.matches()) {
            String table = change.group(3);
            return "%s %s %s, LATERAL (SELECT ctid AS place FROM %s WHERE %s OFFSET 0) found WHERE %s.ctid = found.place AND %s"
                    .formatted(
                            change.group(1),
                            change.group(2).equals("UPDATE") ? "FROM" : "USING",
                            given,
                            table,
                            change.group(4),
                            table,
                            Gate.UNLESS_STALE);
        }
        return "SELECT found.* FROM " + given + ", LATERAL (" + sql + " OFFSET 0) found";
    }
}
