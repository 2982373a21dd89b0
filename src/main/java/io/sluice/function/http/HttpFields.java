package io.sluice.function.http;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The fields of an {@code http} function, as given. */
record HttpFields(
        @Nullable String url,
        @Nullable String method,
        @Nullable Map<String, @Nullable String> headers,
        @Nullable JsonNode body,
        @Nullable Duration timeout,
        @Nullable Duration cooldown,
        @Nullable Boolean idempotent,
        @Nullable Duration idempotentFor,
        @Nullable List<@Nullable Integer> retryOn,
        @Nullable Condition successWhen,
        @Nullable Condition failedWhen,
        @Nullable String oauth2,
        @Nullable String sslBundle) {

    record Condition(@Nullable String path, @Nullable List<JsonNode> in) {}
}
