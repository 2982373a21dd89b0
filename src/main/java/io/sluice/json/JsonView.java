package io.sluice.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonToken;

/**
 * Looks into a JSON value without converting it, so that any part can be passed on digit for digit. It is not
 * thread-safe, since members are read on first use and remembered.
 */
public final class JsonView {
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

    /** Whether the object that holds this member has its key more than once. */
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
        try (VerbatimReader reader = new VerbatimReader(bytes, start, end)) {
            reader.next();
            return reader.string();
        }
    }

    /**
     * The member with exactly this name, dots included, or else the nested member that the dots lead to. If a key on
     * the way is repeated, that {@linkplain #isAmbiguous ambiguous} member is returned instead.
     */
    public @Nullable JsonView find(String path) {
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

    /**
     * Splits an object of strings that has no escapes or white space, as a sheet's rows are, at its quotes. That is
     * much quicker than a parser. Null for any other value.
     */
    private @Nullable Map<String, JsonView> splitPlainStrings() {
        Map<String, JsonView> found = new LinkedHashMap<>();
        for (int key = start + 1; key < end; ) {
            int colon = afterPlainString(key);
            int after = colon > 0 && bytes[colon] == ':' ? afterPlainString(colon + 1) : -1;
            if (after < 0 || (bytes[after] != ',' && bytes[after] != '}')) {
                return null;
            }
            JsonView member = new JsonView(bytes, colon + 1, after);
            member.repeated = found.put(new String(bytes, key + 1, colon - key - 2, UTF_8), member) != null;
            key = after + 1;
        }
        return found;
    }

    /** The offset after the string that begins here, or -1 if none does or it has an escape. */
    private int afterPlainString(int quote) {
        if (bytes[quote] != '"') {
            return -1;
        }
        int at = quote + 1;
        while (bytes[at] != '"' && bytes[at] != '\\') {
            at++;
        }
        return bytes[at] == '"' ? at + 1 : -1;
    }

    private Map<String, JsonView> readMembers() {
        Map<String, JsonView> plain = splitPlainStrings();
        if (plain != null) {
            return plain;
        }
        Map<String, JsonView> found = new LinkedHashMap<>();
        try (VerbatimReader reader = new VerbatimReader(bytes, start, end)) {
            reader.next();
            for (JsonToken token = reader.next(); token != null && !token.isStructEnd(); token = reader.next()) {
                String name = isObject() ? reader.name() : Integer.toString(found.size());
                long from = reader.start();
                JsonView member = new JsonView(bytes, start + (int) from, start + (int) reader.skip(from));
                member.repeated = found.put(name, member) != null;
            }
        }
        return found;
    }
}
