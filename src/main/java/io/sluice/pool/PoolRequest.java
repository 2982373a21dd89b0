package io.sluice.pool;

import io.sluice.common.Caller;
import io.sluice.common.Problem;
import io.sluice.function.run.Functions;
import io.sluice.json.BadJson;
import io.sluice.json.Json;
import io.sluice.json.StrictJson;
import io.sluice.json.VerbatimDeserializer;
import io.sluice.queue.FileSettings;
import io.sluice.queue.PoolSettings;
import io.sluice.queue.Rate;
import io.swagger.v3.oas.annotations.media.Schema;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.json.JsonMapper;

/** The body of a PUT or PATCH. An absent {@code rate}, {@code function} or {@code file} is Java's null, and leaves the setting as it is; JSON's null removes it. */
record PoolRequest(
        @Schema(description = "Calls at once, 1 to 10,000") @Nullable
        Integer limit,

        @Schema(description = "Items that may wait; 10,000,000 by default") @Nullable
        Long queueCapacity,

        @Schema(implementation = String.class, description = "Such as 50/s, 600/m or 1000/h; null for none") @Nullable
        JsonNode rate,

        @Schema(implementation = Json.class, description = "The function of all its batches; null for none")
        @Nullable
        @JsonDeserialize(using = VerbatimDeserializer.class)
        Json function,

        @Schema(implementation = FileSettings.class, description = "How its uploads are read; null for no defaults")
        @Nullable
        JsonNode file) {

    private static final JsonMapper STRICT = StrictJson.newMapper();

    PoolSettings settings() {
        if (limit == null) {
            throw Problem.badRequest("limit is required: how many calls the backend bears at once.");
        }
        return over(new PoolSettings(limit, PoolSettings.DEFAULT_QUEUE_CAPACITY, null, null, FileSettings.NONE));
    }

    PoolSettings over(PoolSettings old) {
        return new PoolSettings(
                limit == null ? old.limit() : limit,
                queueCapacity == null ? old.queueCapacity() : queueCapacity,
                rate == null ? old.rate() : rate.isNull() ? null : Rate.parse(rate.stringValue("")),
                function == null ? old.function() : givenFunction(),
                file == null ? old.file() : file.isNull() ? FileSettings.NONE : parseFile(file));
    }

    private static FileSettings parseFile(JsonNode file) {
        try {
            return STRICT.treeToValue(file, FileSettings.class);
        } catch (JacksonException e) {
            throw BadJson.explain(e, "file");
        }
    }

    /** Refuses a function that is invalid, or that the caller may not set. */
    void checkFunction(Functions functions, Caller caller) {
        Json given = givenFunction();
        if (given != null) {
            functions.accept(given, caller);
        }
    }

    private @Nullable Json givenFunction() {
        return Json.NULL.equals(function) ? null : function;
    }
}
