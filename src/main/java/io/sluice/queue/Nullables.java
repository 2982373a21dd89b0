package io.sluice.queue;

import io.sluice.json.Json;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Conversions to and from columns that may be null. */
public final class Nullables {
    private Nullables() {}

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
