package io.sluice.queue;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.sluice.common.Sha256;
import io.sluice.json.Json;
import io.sluice.json.JsonView;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/**
 * The fields in which two items must agree to be the same payment.
 *
 * @param paths none to compare whole items
 */
public record ComparedFields(List<String> paths) {
    public static final ComparedFields WHOLE_ITEM = new ComparedFields(List.of());

    static ComparedFields read(byte[] stored) {
        return new ComparedFields(JsonView.of(new Json(stored)).members().values().stream()
                .map(JsonView::text)
                .toList());
    }

    byte[] toStore() {
        return paths.stream()
                .map(Json::string)
                .map(Object::toString)
                .collect(joining(",", "[", "]"))
                .getBytes(UTF_8);
    }

    /**
     * Values are compared as text, so a cell {@code 12} equals the JSON number, and the order of columns is of no
     * account.
     */
    public long digest(Json item) {
        MessageDigest digest = Sha256.newDigest();
        Map<String, String> values = valuesOf(JsonView.of(item));
        if (values.isEmpty()) {
            digest.update(item.bytes());
        }
        values.forEach((name, value) ->
                digest.update((name.length() + ":" + name + value.length() + ":" + value).getBytes(UTF_8)));
        return ByteBuffer.wrap(digest.digest()).getLong();
    }

    /** The first field in which the two differ; null if there is none, or they have no fields to compare. */
    public @Nullable String firstDifference(Json one, Json other) {
        Map<String, String> these = valuesOf(JsonView.of(one));
        Map<String, String> those = valuesOf(JsonView.of(other));
        return these.isEmpty() || those.isEmpty()
                ? null
                : Stream.of(paths, these.keySet(), those.keySet())
                        .flatMap(Collection::stream)
                        .filter(path -> !Objects.equals(these.get(path), those.get(path)))
                        .findFirst()
                        .orElse(null);
    }

    /** Empty if the item has no such fields to tell apart, so that only its bytes can be compared. */
    private Map<String, String> valuesOf(JsonView item) {
        Map<String, String> values = new TreeMap<>();
        try {
            for (String path :
                    paths.isEmpty() && item.isObject() ? item.members().keySet() : paths) {
                JsonView value = item.find(path);
                if (value == null || value.isAmbiguous()) {
                    return Map.of();
                }
                values.put(path, value.isNull() ? "" : "=" + value.text());
            }
        } catch (JacksonException unreadable) {
            return Map.of();
        }
        return values;
    }
}
