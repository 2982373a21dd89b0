package io.sluice.lock;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.sluice.common.Problem;
import io.sluice.common.Require;
import io.sluice.store.Micros;
import io.sluice.web.LongPolls;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The body of a request to acquire. */
record LockRequest(
        @Schema(description = "For POST /locks only: up to 64 keys, taken all or none.") @Nullable
        List<@Nullable String> keys,

        @Schema(defaultValue = "30s", description = FieldDescriptions.TTL) @Nullable
        Duration ttl,

        @JsonProperty("wait") @Schema(defaultValue = "0s", description = FieldDescriptions.WAIT) @Nullable
        Duration longestWait,

        @Schema(description = FieldDescriptions.OWNER) @Nullable
        String owner,

        @Schema(description = "16 to 128 of A-Za-z0-9_-, new for each acquisition. Choosing it makes a repeat safe.")
        @Nullable
        String lease,

        @Schema(defaultValue = "exclusive") @Nullable Mode mode,

        @Schema(description = "With mode shared, 1 to 1000. The smallest among the holders and this request applies.")
        @Nullable
        Integer maxHolders,

        @Schema(
                defaultValue = "0s",
                description = "Up to 24h. The key stays taken this long, even if the lease is released or expires.")
        @Nullable
        Duration holdAtLeast) {

    static final LockRequest DEFAULTS = new LockRequest(null, null, null, null, null, null, null, null);
    static final int MOST_HOLDERS = 1_000;

    private static final Duration DEFAULT_TTL = Duration.ofSeconds(30);
    private static final Duration LONGEST_HOLD = Duration.ofHours(24);
    private static final int MOST_KEYS = 64;
    private static final int LONGEST_OWNER = 256;

    /** The body of a request to renew. */
    record Renewal(
            @Schema(description = "From now. By default the lease's own.") @Nullable
            Duration ttl,

            @Schema(description = "The key stays taken this long from now, and never less long than before.") @Nullable
            Duration holdAtLeast) {
        static final Renewal DEFAULTS = new Renewal(null, null);

        long checkedHoldAtLeast() {
            return checkHoldAtLeast(holdAtLeast);
        }

        @Nullable
        Long checkedTtl() {
            return ttl == null ? null : Micros.of(checkTtl(ttl));
        }
    }

    Acquisition forKey(String key) {
        if (keys != null) {
            throw Problem.badRequest("keys is for POST /locks. Here the key is in the URL.");
        }
        return ask(List.of(key));
    }

    Acquisition forItsKeys() {
        if (keys == null || keys.isEmpty() || keys.size() > MOST_KEYS) {
            throw Problem.badRequest("keys must list from 1 to 64 keys. For one key there is also POST /locks/{key}.");
        }
        if (mode == Mode.SHARED) {
            throw Problem.badRequest("mode must be exclusive with keys. Take shared locks one key at a time.");
        }
        Set<String> seen = new HashSet<>();
        for (String key : keys) {
            if (key == null) {
                throw Problem.badRequest("keys must be strings, not null.");
            }
            LockKeys.check(key);
            if (!seen.add(key)) {
                throw Problem.badRequest("keys has \"%s\" twice. List each key once.".formatted(key));
            }
        }
        return ask(keys.stream().map(Objects::requireNonNull).toList());
    }

    Duration checkedWait() {
        return LongPolls.checkWait(longestWait);
    }

    private Acquisition ask(List<String> checkedKeys) {
        Duration life = ttl == null ? DEFAULT_TTL : checkTtl(ttl);
        if (lease != null && !Leases.isWellFormed(lease)) {
            throw Problem.badRequest("lease must be 16 to 128 characters of A-Z, a-z, 0-9, _ and -, such as a UUID.");
        }
        return new Acquisition(
                checkedKeys,
                lease == null ? Leases.random() : lease,
                lease != null,
                owner == null ? null : Require.label("owner", owner, LONGEST_OWNER),
                checkedMaxHolders(),
                Micros.of(life),
                checkHoldAtLeast(holdAtLeast));
    }

    private int checkedMaxHolders() {
        if (mode == Mode.SHARED) {
            return maxHolders == null ? MOST_HOLDERS : Require.between("maxHolders", maxHolders, 1, MOST_HOLDERS);
        }
        if (maxHolders != null) {
            throw Problem.badRequest("maxHolders needs \"mode\": \"shared\".");
        }
        return Mode.ALONE;
    }

    private static Duration checkTtl(Duration ttl) {
        return Require.between("ttl", ttl, Duration.ofMillis(10), LONGEST_HOLD);
    }

    private static long checkHoldAtLeast(@Nullable Duration time) {
        return time == null ? 0 : Micros.of(Require.between("holdAtLeast", time, Duration.ZERO, LONGEST_HOLD));
    }
}
