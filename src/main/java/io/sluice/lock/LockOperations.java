package io.sluice.lock;

import io.sluice.common.Problem;
import io.sluice.json.BadJson;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.media.Schema.RequiredMode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.InputCoercionException;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.annotation.JsonDeserialize;

/** The body of a request to /lock-operations. */
record LockOperations(
        @Schema(
                description = "From 1 to 100, which are applied in this order.",
                implementation = LockOperation[].class,
                requiredMode = RequiredMode.REQUIRED)
        @JsonDeserialize(using = EntryReader.class)
        @Nullable
        List<Entry> operations) {

    private static final int MOST = 100;

    sealed interface Entry permits LockOperation, Unreadable {}

    /** An entry with an unknown field, or a value of the wrong type. */
    record Unreadable(Problem problem) implements Entry {}

    List<Entry> checked() {
        if (operations == null || operations.isEmpty()) {
            throw wrongCount();
        }
        return operations;
    }

    private static Problem wrongCount() {
        return Problem.badRequest("operations must be an array of 1 to 100 operations.");
    }

    /** Reads each entry by itself, so that a bad one does not spoil the others. */
    static final class EntryReader extends ValueDeserializer<List<Entry>> {
        @Override
        public List<Entry> deserialize(JsonParser json, DeserializationContext context) {
            if (!json.isExpectedStartArrayToken()) {
                throw wrongCount();
            }
            ValueDeserializer<Object> operation =
                    context.findRootValueDeserializer(context.constructType(LockOperation.class));
            int depth = json.streamReadContext().getNestingDepth();
            List<Entry> entries = new ArrayList<>();
            while (json.nextToken() != JsonToken.END_ARRAY) {
                if (entries.size() == MOST) {
                    throw wrongCount();
                }
                try {
                    entries.add(
                            json.isExpectedStartObjectToken()
                                    ? (Entry) operation.deserialize(json, context)
                                    : new Unreadable(Problem.badRequest("An operation must be a JSON object.")));
                } catch (DatabindException | InputCoercionException e) {
                    entries.add(new Unreadable(BadJson.explain(e, "")));
                }
                while (json.streamReadContext().getNestingDepth() > depth) {
                    json.nextToken();
                }
            }
            return entries;
        }
    }
}
