package io.sluice.faults;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * What a pool allows its items and permits. Times are {@link System#nanoTime()}.
 *
 * @param perSecond 0 without a rate
 */
public record Budget(String pool, int limit, int maxPermits, int perSecond, List<Window> windows) {
    /** {@code start} is {@code from} on the wall clock. */
    public record Window(LocalTime start, long from, long to, int limit) {}

    /** A window in every second minute, beginning with the present one. */
    public static List<Window> alternateMinutes(int count, int limit) {
        Instant now = Instant.now();
        long nanos = System.nanoTime();
        List<Window> windows = new ArrayList<>();
        for (int minute = 0; minute < 2 * count; minute += 2) {
            Instant start = now.truncatedTo(ChronoUnit.MINUTES).plus(Duration.ofMinutes(minute));
            long from = nanos + Duration.between(now, start).toNanos();
            windows.add(new Window(
                    LocalTime.ofInstant(start, ZoneOffset.UTC),
                    from,
                    from + Duration.ofMinutes(1).toNanos(),
                    limit));
        }
        return windows;
    }

    public String settings(int reserve) {
        StringJoiner shown = new StringJoiner(", ", "[", "]");
        windows.forEach(window -> shown.add("{\"from\": \"%s\", \"to\": \"%s\", \"limit\": %d}"
                .formatted(window.start(), window.start().plusMinutes(1), window.limit())));
        return """
                {"limit": %d, "reserve": %d, "maxPermits": %d, "rate": %s, "zone": "UTC", "windows": %s}\
                """.formatted(limit, reserve, maxPermits, perSecond == 0 ? null : "\"" + perSecond + "/s\"", shown);
    }
}
