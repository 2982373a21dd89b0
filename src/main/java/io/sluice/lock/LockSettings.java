package io.sluice.lock;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The locks' settings.
 *
 * @param maxWaiters how many requests may wait on one replica, 0 or more; one for several keys counts once for each
 */
@ConfigurationProperties("sluice")
record LockSettings(@DefaultValue("10000") int maxWaiters) {
    LockSettings {
        if (maxWaiters < 0) {
            throw new IllegalArgumentException("sluice.max-waiters must be 0 or more.");
        }
    }
}
