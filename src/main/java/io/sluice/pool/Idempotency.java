package io.sluice.pool;

import io.sluice.web.Problem;
import org.springframework.http.HttpStatus;

/**
 * A caller's {@code Idempotency-Key}.
 *
 * @param fingerprint a digest of the request, which tells a repeat from another request under the same key
 */
public record Idempotency(String key, String fingerprint) {
    void requireSameAs(String firstFingerprint) {
        if (!fingerprint.equals(firstFingerprint)) {
            throw new Problem(
                    HttpStatus.UNPROCESSABLE_CONTENT,
                    "idempotency-key-reused",
                    "This Idempotency-Key was used for a different request. Repeat that one exactly, or use a new key.");
        }
    }
}
