package io.sluice.store;

import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;

/** The store did not answer. A write that ends this way may have happened, but cannot happen after a later write. */
public final class StoreUnavailableException extends Problem {
    final String reason;

    StoreUnavailableException(String reason) {
        super(
                ErrorCode.STORE_UNAVAILABLE,
                reason + " A write may or may not have happened: repeat it with the same lease or Idempotency-Key.");
        this.reason = reason;
    }
}
