package io.sluice.queue;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.sluice.json.Json;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An item as callers see it.
 *
 * @param status the backend's
 * @param headers the answer's Location and request id
 * @param note what the operator wrote on resolving it
 */
public record Item(
        int index,
        ItemState state,
        int attempts,
        Json item,
        @Nullable Integer status,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Json headers,
        @Nullable Json output,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean truncated,
        @Nullable String error,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String note,
        @Nullable Instant startedAt,
        @Nullable Instant finishedAt) {}
