package io.sluice.dispatch;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Settings of how pools are run.
 *
 * @param claimAheadUnder items are claimed ahead while calls take less than this. A bare number is in milliseconds.
 */
@ConfigurationProperties("sluice")
record DispatchSettings(@DefaultValue("50ms") Duration claimAheadUnder) {
    DispatchSettings {
        // An item that is claimed ahead waits for a whole call, and its claim must still be good then.
        if (claimAheadUnder.isNegative() || claimAheadUnder.compareTo(Claim.GOOD_FOR.dividedBy(2)) > 0) {
            throw new IllegalArgumentException("sluice.claim-ahead-under must be from 0ms to 500ms.");
        }
    }
}
