package io.sluice.lock;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import io.sluice.store.Micros;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A grant as its holder sees it. It has {@code key} at {@code /locks/{key}}, and {@code keys} at {@code /locks}. */
record Grant(
        @JsonInclude(Include.NON_NULL) @Nullable String key,
        @JsonInclude(Include.NON_NULL) @Nullable List<String> keys,

        @Schema(description = FieldDescriptions.GRANTED_LEASE)
        String lease,

        @Schema(description = "Larger than every earlier fence of the key.")
        long fence,

        @Nullable String owner,

        Mode mode,

        Duration ttl,
        Instant expiresAt,

        @Schema(description = FieldDescriptions.EXPIRES_IN_MS)
        long expiresInMs) {

    /** If one lease was used for several grants, this shows the one that expires first. */
    static Grant of(List<Hold> holds, boolean listKeys, long now) {
        Hold hold = Collections.min(holds, Comparator.comparingLong(Hold::expiresAt));
        return new Grant(
                listKeys ? null : hold.key(),
                listKeys ? holds.stream().map(Hold::key).toList() : null,
                Objects.requireNonNull(hold.lease()),
                hold.fence(),
                hold.owner(),
                Mode.of(hold.maxHolders()),
                Micros.toDuration(hold.ttl()),
                Micros.toInstant(hold.expiresAt()),
                Math.max(0, (hold.expiresAt() - now) / 1_000));
    }
}
