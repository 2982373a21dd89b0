package io.sluice.common;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.lang.Contract;

/** Checks on a caller's values, each refusing with a 400 that names the field. */
public final class Require {
    private Require() {}

    public static int between(String field, int value, int least, int most) {
        if (value < least || value > most) {
            throw Problem.badRequest("%s must be from %d to %d, not %d.".formatted(field, least, most, value));
        }
        return value;
    }

    public static Duration between(String field, Duration value, Duration least, Duration most) {
        if (value.compareTo(least) < 0 || value.compareTo(most) > 0) {
            throw Problem.badRequest(
                    "%s must be from %s to %s.".formatted(field, Durations.format(least), Durations.format(most)));
        }
        return value;
    }

    /** Checks a name or a note: it must be short enough, and {@linkplain Text#isStorable(String) storable}. */
    @Contract("_, !null, _ -> !null")
    public static @Nullable String label(String field, @Nullable String value, int longest) {
        if (value != null && value.length() > longest) {
            throw Problem.badRequest("%s must be at most %d characters long.".formatted(field, longest));
        }
        if (value != null && !Text.isStorable(value)) {
            throw Problem.badRequest(field + " must be Unicode text without control characters.");
        }
        return value;
    }
}
