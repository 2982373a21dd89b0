package io.sluice.queue;

import io.sluice.json.Json;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** Conversions to and from columns that may be null. */
public final class Nullables {
    private Nullables() {}

    /** A record as the JSON that a column keeps, which is null for the usual value. */
    static <T> byte @Nullable [] stored(T value, T usual) {
        return value.equals(usual) ? null : JsonMapper.shared().writeValueAsBytes(value);
    }

    static <T> T restored(byte @Nullable [] stored, Class<T> type, T usual) {
        return stored == null ? usual : JsonMapper.shared().readValue(stored, type);
    }

    public static @Nullable Json json(byte @Nullable [] bytes) {
        return bytes == null ? null : new Json(bytes);
    }

    public static byte @Nullable [] bytes(@Nullable Json json) {
        return json == null ? null : json.bytes();
    }

    static @Nullable String name(@Nullable Enum<?> constant) {
        return constant == null ? null : constant.name();
    }

    static <T> @Nullable T parse(@Nullable String text, Function<String, T> parser) {
        return text == null ? null : parser.apply(text);
    }
}
