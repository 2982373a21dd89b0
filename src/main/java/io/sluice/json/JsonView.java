package io.sluice.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;

/**
 * A JSON value as a stretch of its original bytes, so that it can be passed on digit for digit. Its members are found
 * on first use and remembered, so it belongs to one thread.
 */
public final class JsonView {
    /** What is parsed here has a bounded size already, and its numbers are never converted. */
    public static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNumberLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private final byte[] bytes;
    private final int start;
    private final int end;
    private boolean repeated;
    private @Nullable Map<String, JsonView> members;

    private JsonView(byte[] bytes, int start, int end) {
        this.bytes = bytes;
        this.start = start;
        this.end = end;
    }

    public static JsonView of(Json json) {
        byte[] bytes = json.bytes();
        int start = 0;
        int end = bytes.length;
        while (start < end && Character.isWhitespace(bytes[start])) {
            start++;
        }
        while (start < end && Character.isWhitespace(bytes[end - 1])) {
            end--;
        }
        return new JsonView(bytes, start, end);
    }

    public boolean isString() {
        return bytes[start] == '"';
    }

    public boolean isNumber() {
        return bytes[start] == '-' || Character.isDigit(bytes[start]);
    }

    public boolean isNull() {
        return bytes[start] == 'n';
    }

    public boolean isObject() {
        return bytes[start] == '{';
    }

    public boolean isContainer() {
        return isObject() || bytes[start] == '[';
    }

    /** Whether its key, or one on the way to it, occurs more than once. */
    public boolean isAmbiguous() {
        return repeated;
    }

    public String json() {
        return new String(bytes, start, end - start, UTF_8);
    }

    /** A string's content; anything else as it was written. */
    public String text() {
        if (!isString()) {
            return json();
        }
        String content = new String(bytes, start + 1, end - start - 2, UTF_8);
        if (content.indexOf('\\') < 0) {
            return content;
        }
        try (JsonParser parser = parser()) {
            parser.nextToken();
            return parser.getString();
        }
    }

    /** The member that has this whole name, dots included; failing that, one nested where the dots say. */
    @Nullable
    public JsonView find(String path) {
        JsonView found = members().get(path);
        for (int dot = path.indexOf('.'); found == null && dot >= 0; dot = path.indexOf('.', dot + 1)) {
            JsonView parent = members().get(path.substring(0, dot));
            if (parent != null) {
                found = parent.repeated ? parent : parent.find(path.substring(dot + 1));
            }
        }
        return found;
    }

    /** An object's members by name, or an array's by position. */
    public Map<String, JsonView> members() {
        if (members == null) {
            members = isContainer() ? readMembers() : Map.of();
        }
        return members;
    }

    private Map<String, JsonView> readMembers() {
        Map<String, JsonView> found = new LinkedHashMap<>();
        try (JsonParser parser = parser()) {
            parser.nextToken();
            for (JsonToken token = parser.nextValue(); !token.isStructEnd(); token = parser.nextValue()) {
                String name = isObject() ? parser.currentName() : Integer.toString(found.size());
                int from = start + (int) parser.currentTokenLocation().getByteOffset();
                JsonView member = new JsonView(bytes, from, from + skipValue(parser, from - start));
                member.repeated = found.put(name, member) != null;
            }
        }
        return found;
    }

    /** Returns the length in bytes of the value that the parser has just begun. */
    private static int skipValue(JsonParser parser, int offset) {
        JsonToken token = parser.currentToken();
        if (token.isScalarValue() && token != JsonToken.VALUE_STRING) {
            return parser.getStringLength();
        }
        parser.skipChildren().finishToken();
        return (int) parser.currentLocation().getByteOffset() - offset;
    }

    private JsonParser parser() {
        return JSON.createParser(ObjectReadContext.empty(), bytes, start, end - start);
    }
}
