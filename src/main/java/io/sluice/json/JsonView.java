package io.sluice.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/**
 * Looks into a JSON value without converting it, so that any part can be passed on digit for digit. It is not
 * thread-safe, since members are read on first use and remembered.
 */
public final class JsonView {
    /** Unlike the reader's own parser, this one refuses a key that has half of a surrogate pair. */
    private static final JsonFactory UNICODE_KEYS = VerbatimReader.IN_MEMORY
            .rebuild()
            .enable(JsonFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
            .build();

    private final String json;
    private boolean repeated;
    private @Nullable Map<String, JsonView> members;

    private JsonView(String json) {
        this.json = json;
    }

    public static JsonView of(Json json) {
        return new JsonView(json.toString().trim());
    }

    public boolean isString() {
        return json.charAt(0) == '"';
    }

    public boolean isNumber() {
        return json.charAt(0) == '-' || Character.isDigit(json.charAt(0));
    }

    public boolean isNull() {
        return json.charAt(0) == 'n';
    }

    public boolean isObject() {
        return json.charAt(0) == '{';
    }

    public boolean isContainer() {
        return isObject() || json.charAt(0) == '[';
    }

    /** Whether the object that holds this member has its key more than once. */
    public boolean isAmbiguous() {
        return repeated;
    }

    public String json() {
        return json;
    }

    /** A string's content; anything else as it was written. */
    public String text() {
        if (!isString()) {
            return json;
        } else if (json.indexOf('\\') < 0) {
            return json.substring(1, json.length() - 1);
        }
        try (JsonParser parser = VerbatimReader.IN_MEMORY.createParser(ObjectReadContext.empty(), json)) {
            parser.nextToken();
            return parser.getString();
        }
    }

    /**
     * The member with exactly this name, dots included, or else the nested member that the dots lead to. If a key on
     * the way is repeated, that {@linkplain #isAmbiguous ambiguous} member is returned instead.
     *
     * @throws tools.jackson.core.JacksonException if a key is not Unicode text
     */
    public @Nullable JsonView find(String path) {
        if (members == null && (json.contains("\\ud") || json.contains("\\uD"))) {
            try (JsonParser parser = UNICODE_KEYS.createParser(ObjectReadContext.empty(), json.getBytes(UTF_8))) {
                parser.nextToken();
                parser.skipChildren();
            }
        }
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
        try (VerbatimReader reader = new VerbatimReader(json)) {
            reader.next();
            for (JsonToken token = reader.next(); token != null && !token.isStructEnd(); token = reader.next()) {
                String name = isObject() ? reader.name() : Integer.toString(found.size());
                JsonView member = new JsonView(reader.value());
                member.repeated = found.put(name, member) != null;
            }
        }
        return found;
    }
}
