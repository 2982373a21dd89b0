package io.sluice.function.http;

import static java.util.stream.Collectors.joining;

import io.sluice.common.Text;
import io.sluice.function.Reply;
import io.sluice.function.http.client.BackendAnswer;
import io.sluice.json.Json;
import io.sluice.json.JsonView;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpHeaders;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** The headers of an answer that its item keeps: the Location, and the ids by which the backend knows the request. */
final class KeptHeaders {
    private static final List<String> ID_ENDINGS =
            List.of("request-id", "requestid", "correlation-id", "correlationid", "interaction-id");
    private static final int MOST_IDS = 4;
    private static final int LONGEST_NAME = 64;
    private static final int LONGEST_ID = 256;
    private static final int LONGEST_LOCATION = 4096;

    private KeptHeaders() {}

    static boolean isKept(String name) {
        if (isLocation(name)) {
            return true;
        }
        for (String ending : ID_ENDINGS) {
            if (StringUtils.endsWithIgnoreCase(name, ending)) {
                return name.length() <= LONGEST_NAME && Text.isStorable(name);
            }
        }
        return false;
    }

    /** A JSON object whose names are spelled like {@code X-Request-Id}; null if the answer has none of them. */
    static @Nullable Json of(BackendAnswer answer, UnaryOperator<String> hideSecrets) {
        Map<String, String> kept = null;
        for (Iterator<Header> headers = answer.headers(); headers.hasNext(); ) {
            Header header = headers.next();
            if (isKept(header.getName())) {
                kept = kept == null ? new LinkedHashMap<>() : kept;
                String name = capitalized(header.getName());
                if (kept.size() < MOST_IDS || isLocation(name) || kept.containsKey(name)) {
                    String value = Text.line(hideSecrets.apply(header.getValue()), longest(name));
                    kept.merge(
                            name,
                            value,
                            (one, other) -> one.equals(other) ? one : Text.line(one + ", " + other, longest(name)));
                }
            }
        }
        return kept == null
                ? null
                : Json.of(kept.entrySet().stream()
                        .map(header -> Json.string(header.getKey()) + ":" + Json.string(header.getValue()))
                        .collect(joining(",", "{", "}")));
    }

    /** The header's value; null if the reply lacks it, or it was cut. */
    static @Nullable JsonView find(Reply reply, String name) {
        JsonView value = reply.headers() == null
                ? null
                : JsonView.of(reply.headers()).members().get(capitalized(name));
        // A value that was cut has dots added, which take it over the limit.
        return value == null || value.text().length() > longest(name) ? null : value;
    }

    private static boolean isLocation(String name) {
        return name.equalsIgnoreCase(HttpHeaders.LOCATION);
    }

    private static int longest(String name) {
        return isLocation(name) ? LONGEST_LOCATION : LONGEST_ID;
    }

    private static String capitalized(String name) {
        return Stream.of(name.toLowerCase(Locale.ROOT).split("-", -1))
                .map(StringUtils::capitalize)
                .collect(joining("-"));
    }
}
