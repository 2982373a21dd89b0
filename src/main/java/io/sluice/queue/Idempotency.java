package io.sluice.queue;

import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;

/**
 * A caller's {@code Idempotency-Key}.
 *
 * @param fingerprint a digest of the request, which tells a repeat from another request under the same key
 */
public record Idempotency(String key, String fingerprint) {
    void requireSameAs(String firstFingerprint) {
        if (!fingerprint.equals(firstFingerprint)) {
            throw new Problem(
                    ErrorCode.IDEMPOTENCY_KEY_REUSED,
                    "This Idempotency-Key was used for a different request. Repeat that one exactly, or use a new key.");
        }
    }
}
