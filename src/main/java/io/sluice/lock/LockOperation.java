package io.sluice.lock;

import io.sluice.common.Problem;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.media.Schema.RequiredMode;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One entry of a request to /lock-operations. It is checked as the request for that key alone would be. */
record LockOperation(
        @Schema(requiredMode = RequiredMode.REQUIRED) @Nullable
        Action action,

        @Schema(requiredMode = RequiredMode.REQUIRED) @Nullable
        String key,

        @Schema(description = "Required to renew and release. Choosing it for an acquire makes a repeat safe.")
        @Nullable
        String lease,

        @Schema(description = "To acquire or renew.") @Nullable
        Duration ttl,

        @Schema(description = "To acquire or renew.") @Nullable
        Duration holdAtLeast,

        @Schema(description = "To acquire.") @Nullable String owner,
        @Schema(description = "To acquire.") @Nullable Mode mode,
        @Schema(description = "To acquire.") @Nullable Integer maxHolders)
        implements LockOperations.Entry {

    @Schema(name = "LockAction")
    enum Action {
        ACQUIRE,
        RENEW,
        RELEASE
    }

    Action checkedAction() {
        if (action == null) {
            throw Problem.badRequest("action must be one of [acquire, renew, release].");
        } else if (action != Action.ACQUIRE && (owner != null || mode != null || maxHolders != null)) {
            throw Problem.badRequest("owner, mode and maxHolders go only with the action acquire.");
        } else if (action == Action.RELEASE && (ttl != null || holdAtLeast != null)) {
            throw Problem.badRequest("ttl and holdAtLeast do not go with the action release.");
        }
        return action;
    }

    String checkedKey() {
        if (key == null) {
            throw Problem.badRequest("key is missing. Each operation names one key.");
        }
        LockKeys.check(key);
        return key;
    }

    String requiredLease() {
        if (lease == null || lease.isEmpty()) {
            throw Problem.badRequest("lease is missing. Send the grant's lease to renew or release it.");
        }
        return lease;
    }

    LockRequest asRequest() {
        return new LockRequest(null, ttl, null, owner, lease, mode, maxHolders, holdAtLeast);
    }

    LockRequest.Renewal asRenewal() {
        return new LockRequest.Renewal(ttl, holdAtLeast);
    }
}
