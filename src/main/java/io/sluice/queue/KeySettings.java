package io.sluice.queue;

import io.sluice.common.Durations;
import io.sluice.common.Problem;
import io.sluice.store.Micros;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a pool tells its payments apart.
 *
 * @param template its {@code itemKey}, or null if it has none
 * @param retention how long a key stays taken after its item has succeeded
 */
public record KeySettings(@Nullable String template, Duration retention) {
    private static final Duration LONGEST_RETENTION = Duration.ofDays(3_650);

    public static final KeySettings NONE = new KeySettings(null, Duration.ofDays(90));

    public KeySettings {
        if (retention.toSeconds() < 1 || retention.compareTo(LONGEST_RETENTION) > 0) {
            throw Problem.badRequest("itemKeyRetention must be from 1s to 3650d.");
        }
    }

    /** Keys of items that succeeded after this time are still taken. */
    long retainedSince(long now) {
        return now - Micros.of(retention);
    }

    String retentionText() {
        return retention.equals(Duration.ofDays(retention.toDays()))
                ? retention.toDays() + "d"
                : Durations.format(retention);
    }
}
