package io.sluice.lock;

import static java.util.stream.Collectors.joining;

import io.sluice.store.Bulk;
import io.sluice.store.Row;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.util.ReflectionUtils;

/** Maps a record's long, int, boolean and String components to columns: {@code expiresAt} is {@code expires_at}. */
final class RecordColumns<R extends Record> {
    private static final Map<Class<?>, String> BULK_TYPES =
            Map.of(long.class, "?number", int.class, "?number", boolean.class, "?flag", String.class, "?text");

    final String names;
    final List<Method> fields;
    private final Constructor<R> constructor;

    RecordColumns(Class<R> type) {
        fields = Stream.of(type.getRecordComponents())
                .map(RecordComponent::getAccessor)
                .toList();
        fields.forEach(ReflectionUtils::makeAccessible);
        names = fields.stream()
                .map(field -> field.getName().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT))
                .collect(joining(", "));
        constructor = BeanUtils.getResolvableConstructor(type);
    }

    Bulk insertInto(String table) {
        String parameters =
                fields.stream().map(Method::getReturnType).map(BULK_TYPES::get).collect(joining(", "));
        return new Bulk("INSERT INTO %s (%s) VALUES (%s)".formatted(table, names, parameters));
    }

    Bulk.Values values(R row) {
        return Bulk.params(fields.stream()
                .map(field -> ReflectionUtils.invokeMethod(field, row))
                .toArray());
    }

    R read(Row row) throws SQLException {
        @Nullable Object[] values = new Object[fields.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = switch (fields.get(i).getReturnType().getName()) {
                case "long" -> row.number();
                case "int" -> row.integer();
                case "boolean" -> row.flag();
                default -> row.textOrNull();
            };
        }
        return BeanUtils.instantiateClass(constructor, values);
    }
}
