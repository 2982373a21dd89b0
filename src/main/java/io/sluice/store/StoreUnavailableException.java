package io.sluice.store;

import io.sluice.web.Problem;
import java.time.Duration;
import org.springframework.http.HttpStatus;

/** The store did not answer. A write that ends this way may have happened, but cannot happen after a later write. */
public final class StoreUnavailableException extends Problem {
    private final String reason;

    StoreUnavailableException(String reason) {
        super(
                HttpStatus.SERVICE_UNAVAILABLE,
                "store-unavailable",
                reason + " A write may or may not have happened: repeat it with the same lease or Idempotency-Key.");
        retryAfter(Duration.ofSeconds(1));
        this.reason = reason;
    }

    String reason() {
        return reason;
    }
}
