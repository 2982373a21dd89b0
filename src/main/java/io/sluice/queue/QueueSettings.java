package io.sluice.queue;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;

/**
 * Settings of pools in general.
 *
 * @param retention how long an ended batch is kept, unless it has unknown items. A bare number is in days.
 */
@ConfigurationProperties("sluice")
record QueueSettings(
        @DefaultValue("7d") @DurationUnit(ChronoUnit.DAYS) Duration retention) {
    QueueSettings {
        if (!retention.isPositive()) {
            throw new IllegalArgumentException("sluice.retention must be longer than zero, such as 7d.");
        }
    }
}
