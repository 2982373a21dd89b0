package io.sluice.function;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.common.Text;
import io.sluice.json.Json;
import org.jspecify.annotations.Nullable;

/**
 * What the backend answered. The status or the output is null if it did not arrive.
 *
 * @param output the body: JSON as it came, anything else as a JSON string
 * @param truncated whether the body was cut at {@link #MAX_OUTPUT_BYTES}
 * @param headers a JSON object of the few headers that are worth keeping; null if there are none
 */
public record Reply(
        @Nullable Integer status,
        @Nullable Json output,
        boolean truncated,
        @Nullable Json headers) {
    public static final int MAX_OUTPUT_BYTES = 64 * 1024;
    public static final Reply NONE = new Reply(null, null, false);

    public Reply(@Nullable Integer status, @Nullable Json output, boolean truncated) {
        this(status, output, truncated, null);
    }

    /** The reply of a function that has no status, cut if it is too long. */
    public static Reply of(Json output) {
        return output.bytes().length <= MAX_OUTPUT_BYTES
                ? new Reply(null, output, false)
                : new Reply(null, Json.string(Text.beginning(output.bytes(), MAX_OUTPUT_BYTES, UTF_8)), true);
    }

    public boolean is2xx() {
        return status != null && status / 100 == 2;
    }
}
