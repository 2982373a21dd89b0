package io.sluice.function.http;

import io.sluice.function.run.FunctionFields;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;

/** A {@code successWhen} or {@code failedWhen}: it matches a body that has one of the listed values at the path. */
record AnswerRule(JsonPointer path, List<JsonNode> values) {
    /** Null if the function has no such field. */
    static @Nullable AnswerRule of(String field, HttpFields.@Nullable Condition condition) {
        if (condition == null) {
            return null;
        }
        String path = FunctionFields.required(field + ".path", condition.path());
        if (!path.isEmpty() && !path.startsWith("/")) {
            throw FunctionFields.wrong(field + ".path", "must be a JSON Pointer, such as \"/code\"");
        }
        List<JsonNode> in = condition.in();
        if (in == null || in.isEmpty() || in.stream().anyMatch(JsonNode::isContainer)) {
            throw FunctionFields.wrong(field + ".in", "must list one or more strings, numbers, booleans or nulls");
        }
        return new AnswerRule(JsonPointer.compile(path), in);
    }

    boolean matches(JsonNode body) {
        JsonNode value = body.at(path);
        return values.stream().anyMatch(listed -> isSame(listed, value));
    }

    /** Completes the sentence "The backend answered 200, but ...", for a body that does not match. */
    String explainMiss(JsonNode body) {
        return body.at(path).isMissingNode()
                ? "its body has no value at " + path
                : "the value at " + path + " is not one of " + values;
    }

    /** Treats 0 and "0" as the same, since backends are careless with quotes. */
    private static boolean isSame(JsonNode listed, JsonNode value) {
        if (listed.isNumber() && value.isNumber()) {
            return listed.decimalValue().compareTo(value.decimalValue()) == 0;
        }
        if (listed.isNull() || value.isNull()) {
            return listed.equals(value);
        }
        return !value.isContainer()
                && !value.isMissingNode()
                && listed.asString().equals(value.asString());
    }
}
