package io.sluice.json;

import io.sluice.common.EnumNames;
import io.sluice.common.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.InputCoercionException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.exc.UnrecognizedPropertyException;

/** Says what is wrong with a caller's JSON in the caller's terms: a field or a place, and no class names. */
public final class BadJson {
    private BadJson() {}

    /**
     * Explains a failure to read JSON.
     *
     * @param within the field that the JSON was the value of, or "" for the whole body
     */
    public static Problem explain(JacksonException e, String within) {
        if (e.getCause() instanceof Problem problem) {
            return problem;
        }
        String field = path(e, within);
        String subject = field.isEmpty() ? "The body" : field;
        return Problem.badRequest(
                switch (e) {
                    case UnrecognizedPropertyException unknown ->
                        "Unknown field \"%s\". The fields are %s."
                                .formatted(
                                        field,
                                        unknown.getKnownPropertyIds().stream()
                                                .map(String::valueOf)
                                                .sorted()
                                                .toList());
                    case MismatchedInputException mismatch -> subject + " " + expectation(mismatch) + ".";
                    case InputCoercionException _ -> subject + " is too large a number.";
                    case StreamConstraintsException _ ->
                        "The JSON is past a limit: " + e.getOriginalMessage().replaceAll(", from `.*`", "") + ".";
                    default -> "The JSON is malformed" + place(e.getLocation()) + ": " + reason(e) + ".";
                });
    }

    private static String path(JacksonException e, String within) {
        StringBuilder path = new StringBuilder(within);
        for (JacksonException.Reference step : e.getPath()) {
            if (step.getPropertyName() == null) {
                path.append('[').append(step.getIndex()).append(']');
            } else {
                path.append(path.isEmpty() ? "" : ".").append(step.getPropertyName());
            }
        }
        return path.toString();
    }

    private static String expectation(MismatchedInputException e) {
        Class<?> type = e.getTargetType();
        if (type == Duration.class || type == Instant.class) {
            return e.getOriginalMessage();
        } else if (type == String.class) {
            return "must be a string";
        } else if (type == Boolean.class || type == boolean.class) {
            return "must be true or false";
        } else if (type == null) {
            return "has the wrong form";
        } else if (type.isPrimitive() || Number.class.isAssignableFrom(type)) {
            return "must be a whole number";
        } else if (type.isEnum()) {
            return "must be one of " + EnumNames.all(type);
        }
        return Collection.class.isAssignableFrom(type) ? "must be an array" : "must be one JSON object";
    }

    private static String place(@Nullable TokenStreamLocation at) {
        return at == null || at.getLineNr() < 1 ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr();
    }

    private static String reason(JacksonException e) {
        return e.getOriginalMessage().replaceAll(" \\((start marker|for \\w+ starting) at .*|:? enable `.*", "");
    }
}
