package io.sluice.common;

import java.time.Duration;
import java.util.List;
import org.springframework.format.annotation.DurationFormat.Style;
import org.springframework.format.annotation.DurationFormat.Unit;
import org.springframework.format.datetime.standard.DurationFormatterUtils;

/** Durations as the API spells them: always with a unit, and in answers with the largest unit that is exact. */
public final class Durations {
    private static final List<Unit> LARGEST_FIRST = List.of(Unit.HOURS, Unit.MINUTES, Unit.SECONDS, Unit.MILLIS);

    private Durations() {}

    /** Throws {@link IllegalArgumentException}, so that the caller can add which field it was. */
    public static Duration parse(String text) {
        String advice = "must be a duration with a unit, such as \"500ms\", \"30s\" or \"PT30S\"";
        if (text.isEmpty() || !Character.isLetter(text.charAt(text.length() - 1))) {
            throw new IllegalArgumentException(advice);
        }
        try {
            return DurationFormatterUtils.detectAndParse(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(advice, e);
        }
    }

    public static String format(Duration duration) {
        if (duration.isZero()) {
            return "0s";
        }
        for (Unit unit : LARGEST_FIRST) {
            if (duration.truncatedTo(unit.asChronoUnit()).equals(duration)) {
                return DurationFormatterUtils.print(duration, Style.SIMPLE, unit);
            }
        }
        return DurationFormatterUtils.print(duration, Style.SIMPLE, Unit.NANOS);
    }
}
