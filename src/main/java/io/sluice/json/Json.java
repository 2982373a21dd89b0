package io.sluice.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonRawValue;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.JsonStringEncoder;

/** One well-formed JSON value, kept as its UTF-8 bytes so that no digit and no repeated key is lost. */
public final class Json {
    private final byte[] bytes;

    /** Takes the array over; the caller vouches that it is well-formed. */
    public Json(byte[] bytes) {
        this.bytes = bytes;
    }

    public static Json of(String json) {
        return new Json(json.getBytes(UTF_8));
    }

    /** The text as a JSON string. */
    public static Json string(String text) {
        StringBuilder json = new StringBuilder(text.length() + 2).append('"');
        JsonStringEncoder.getInstance().quoteAsString(text, json);
        return of(json.append('"').toString());
    }

    /** The array itself, which must not be changed. */
    public byte[] bytes() {
        return bytes;
    }

    @JsonValue
    @JsonRawValue
    @Override
    public String toString() {
        return new String(bytes, UTF_8);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Json json && Arrays.equals(bytes, json.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }
}
