package io.sluice.function;

import io.sluice.web.Durations;
import io.sluice.web.Problem;
import io.sluice.web.Require;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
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

/** The fields of a function, read strictly. A refusal names the field and never quotes its value. */
final class Settings {
    private final String name;
    private final JsonNode fields;

    Settings(String name, JsonNode fields, String... known) {
        this.name = name;
        this.fields = fields;
        for (String field : fields.propertyNames()) {
            if (!List.of(known).contains(field)) {
                throw wrong(Text.line(field, 100), "is not a known field. Use " + String.join(", ", known));
            }
        }
    }

    /** A function as a tree in which no key is repeated and every number keeps its spelling. */
    static JsonNode tree(Json function) {
        try (JsonParser parser = JsonMapper.shared().createParser(function.bytes())) {
            parser.nextToken();
            return read(parser);
        } catch (JacksonException | NumberFormatException e) {
            throw Problem.badRequest("function is nested too deeply, or has a number that is too large.");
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
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> {
                String digits = parser.getString();
                boolean plain = parser.hasToken(JsonToken.VALUE_NUMBER_INT) && !digits.equals("-0");
                yield plain ? parser.<JsonNode>readValueAsTree() : new SpelledNumber(digits);
            }
            case VALUE_STRING -> nodes.stringNode(parser.getString());
            case VALUE_NULL -> nodes.nullNode();
            default -> nodes.booleanNode(parser.getBooleanValue());
        };
    }

    boolean has(String field) {
        return fields.has(field);
    }

    /** The field, unless it is absent or null. */
    @Nullable
    JsonNode node(String field) {
        return fields.hasNonNull(field) ? fields.get(field) : null;
    }

    @Nullable
    String text(String field) {
        JsonNode node = node(field);
        if (node != null && !node.isString()) {
            throw wrong(field, "must be a string");
        }
        return node == null ? null : node.stringValue();
    }

    String requiredText(String field) {
        String text = text(field);
        if (text == null) {
            throw wrong(field, "is required");
        }
        return text;
    }

    boolean flag(String field, boolean otherwise) {
        JsonNode node = node(field);
        if (node != null && !node.isBoolean()) {
            throw wrong(field, "must be true or false");
        }
        return node == null ? otherwise : node.booleanValue();
    }

    int number(String field, int otherwise, int least, int most) {
        JsonNode node = node(field);
        if (node != null && !node.isInt()) {
            throw wrong(field, "must be a whole number from " + least + " to " + most);
        }
        return node == null ? otherwise : Require.between(name + "." + field, node.intValue(), least, most);
    }

    /** A duration of at most a day. */
    Duration duration(String field, Duration otherwise, Duration least) {
        JsonNode node = node(field);
        if (node == null) {
            return otherwise;
        }
        try {
            Duration duration = Durations.parse(node.isString() ? node.stringValue() : "");
            return Require.between(name + "." + field, duration, least, Duration.ofDays(1));
        } catch (IllegalArgumentException e) {
            throw wrong(field, String.valueOf(e.getMessage()));
        }
    }

    Problem wrong(String field, String advice) {
        return Problem.badRequest(name + "." + field + " " + advice + ".");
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
