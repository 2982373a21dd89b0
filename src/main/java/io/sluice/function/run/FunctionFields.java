package io.sluice.function.run;

import io.sluice.common.Problem;
import io.sluice.common.Require;
import io.sluice.common.Text;
import io.sluice.json.BadJson;
import io.sluice.json.Json;
import io.sluice.json.StrictJson;
import java.math.BigDecimal;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.DecimalNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Reads and checks a function's fields, as strictly as those of any request. */
public final class FunctionFields {
    private static final JsonMapper STRICT = StrictJson.newMapper();

    private FunctionFields() {}

    public static <T> T bind(JsonNode fields, Class<T> type) {
        try {
            return STRICT.treeToValue(fields, type);
        } catch (JacksonException e) {
            throw BadJson.explain(e, "function");
        }
    }

    public static <T> T required(String field, @Nullable T value) {
        if (value == null) {
            throw wrong(field, "is required");
        }
        return value;
    }

    /** An optional duration, which must be from {@code least} to one day. */
    public static Duration duration(String field, @Nullable Duration value, Duration otherwise, Duration least) {
        return value == null ? otherwise : Require.between("function." + field, value, least, Duration.ofDays(1));
    }

    public static Problem wrong(String field, String advice) {
        return Problem.badRequest("function." + field + " " + advice + ".");
    }

    /** A function as a tree in which no key is repeated and every number keeps its spelling. */
    public static JsonNode tree(Json function) {
        try (JsonParser parser = JsonMapper.shared().createParser(function.bytes())) {
            parser.nextToken();
            return read(parser);
        } catch (JacksonException | NumberFormatException e) {
            throw Problem.badRequest("function is nested too deeply, or has a key or a number that cannot be read.");
        }
    }

    private static JsonNode read(JsonParser parser) {
        JsonNodeFactory nodes = JsonNodeFactory.instance;
        return switch (parser.currentToken()) {
            case START_OBJECT -> {
                ObjectNode object = nodes.objectNode();
                while (parser.nextValue() != JsonToken.END_OBJECT) {
                    String key = parser.currentName();
                    if (object.replace(key, read(parser)) != null) {
                        throw Problem.badRequest("function repeats the key \"" + Text.line(key, 100) + "\". Keep one.");
                    }
                }
                yield object;
            }
            case START_ARRAY -> {
                ArrayNode array = nodes.arrayNode();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    array.add(read(parser));
                }
                yield array;
            }
            case VALUE_NUMBER_FLOAT -> new SpelledNumber(parser.getString());
            case VALUE_NUMBER_INT ->
                parser.getString().equals("-0") ? new SpelledNumber("-0") : parser.<JsonNode>readValueAsTree();
            case VALUE_STRING -> {
                if (!Text.isUnicode(parser.getString())) {
                    throw Problem.badRequest("function has a string with half of a surrogate pair. Send Unicode text.");
                }
                yield nodes.stringNode(parser.getString());
            }
            case VALUE_NULL -> nodes.nullNode();
            default -> nodes.booleanNode(parser.getBooleanValue());
        };
    }

    /** A number whose {@code asString()} is as it was written; BigDecimal alone would turn 0.0000001 into 1E-7. */
    private static final class SpelledNumber extends DecimalNode {
        private final String digits;

        SpelledNumber(String digits) {
            super(new BigDecimal(digits));
            this.digits = digits;
        }

        @Override
        public String _asString() {
            return digits;
        }
    }
}
