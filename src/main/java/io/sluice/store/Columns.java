package io.sluice.store;

import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The columns behind the fields of a mutable row. They are listed once, and serve both reading and writing. */
public final class Columns<R> {
    public interface Reader<R> {
        void read(R into, Row from) throws SQLException;
    }

    private record MappedField<R>(String name, String type, Function<R, @Nullable Object> value, Reader<R> reader) {}

    private final List<MappedField<R>> columns = new ArrayList<>();

    /** The column is given as its name and its {@link Bulk} type, such as "priority ?number". */
    public Columns<R> add(String column, Function<R, @Nullable Object> value, Reader<R> reader) {
        String[] nameAndType = column.split(" ", 2);
        columns.add(new MappedField<>(nameAndType[0], nameAndType[1], value, reader));
        return this;
    }

    public String names() {
        return columns.stream().map(MappedField::name).collect(joining(", "));
    }

    public String parameters() {
        return columns.stream().map(MappedField::type).collect(joining(", "));
    }

    public Bulk.Values values(R row) {
        @Nullable Object[] values = new Object[columns.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = columns.get(i).value().apply(row);
        }
        return Bulk.params(values);
    }

    public R read(R into, Row from) throws SQLException {
        for (MappedField<R> column : columns) {
            column.reader().read(into, from);
        }
        return into;
    }
}
