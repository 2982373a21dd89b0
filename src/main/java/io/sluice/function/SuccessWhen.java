package io.sluice.function;

import java.util.List;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;

/** Tells success from refusal by a value in the body, for backends that answer 200 to both. */
record SuccessWhen(JsonPointer path, List<JsonNode> accepted) {
    /** More than is kept as output, so that a long answer can still be judged. */
    static final int MAX_BODY_BYTES = 1024 * 1024;

    private static final ObjectReader READER = JsonMapper.shared()
            .reader()
            .with(DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY)
            .with(JsonNodeFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    static SuccessWhen of(HttpFields.Condition condition) {
        String path = Settings.required("successWhen.path", condition.path());
        if (!path.isEmpty() && !path.startsWith("/")) {
            throw Settings.wrong("successWhen.path", "must be a JSON Pointer, such as \"/code\"");
        }
        List<JsonNode> in = condition.in();
        if (in == null || in.isEmpty() || in.stream().anyMatch(JsonNode::isContainer)) {
            throw Settings.wrong("successWhen.in", "must list one or more strings, numbers, booleans or nulls");
        }
        return new SuccessWhen(JsonPointer.compile(path), in);
    }

    Outcome judge(Answer answer, Reply reply) {
        JsonNode value;
        try {
            value = READER.readTree(answer.text()).at(path);
        } catch (JacksonException | NumberFormatException e) {
            return undecided(reply, "its body is not JSON of at most 1 MiB without repeated keys");
        }
        if (accepted.stream().anyMatch(wanted -> matches(wanted, value))) {
            return new Outcome.Succeeded(reply);
        }
        if (value.isMissingNode() || value.isNull()) {
            return undecided(reply, "its body has no value at " + path);
        }
        return new Outcome.Refused(reply, error(reply, "the value at " + path + " is not one of " + accepted));
    }

    /** 0 matches "0": taking a success for a refusal over a pair of quotes would invite a second payment. */
    private static boolean matches(JsonNode wanted, JsonNode value) {
        if (wanted.isNumber() && value.isNumber()) {
            return wanted.decimalValue().compareTo(value.decimalValue()) == 0;
        }
        if (wanted.isNull() || value.isNull()) {
            return wanted.equals(value);
        }
        return !value.isContainer()
                && !value.isMissingNode()
                && wanted.asString().equals(value.asString());
    }

    private static Outcome undecided(Reply reply, String cause) {
        return new Outcome.MaybeApplied(reply, error(reply, cause), false, false);
    }

    private static String error(Reply reply, String cause) {
        return Text.error("The backend answered " + reply.status() + ", but " + cause + ".");
    }
}
