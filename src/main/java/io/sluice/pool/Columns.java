package io.sluice.pool;

import io.sluice.function.Json;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Conversions to and from columns that may be null. */
final class Columns {
    private Columns() {}

    static @Nullable Json json(byte @Nullable [] bytes) {
        return bytes == null ? null : new Json(bytes);
    }

    static byte @Nullable [] bytes(@Nullable Json json) {
        return json == null ? null : json.bytes();
    }

    static @Nullable String name(@Nullable Enum<?> constant) {
        return constant == null ? null : constant.name();
    }

    static <T> @Nullable T parse(@Nullable String text, Function<String, T> parser) {
        return text == null ? null : parser.apply(text);
    }
}
