package io.sluice.client;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.JsonStringEncoder;

/**
 * Takes, renews or releases one lock or permit, in the two forms in which that can travel.
 *
 * @param alone the request to its own endpoint
 * @param entry its JSON as one of a group's operations, or null if it cannot go in a group
 */
record LeaseCall(Supplier<Request> alone, @Nullable String entry, boolean acquires) {
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(5);

    /** It keeps a full group below the size of body that Sluice takes. */
    private static final int LONGEST_ENTRY = 2_000;

    static LeaseCall acquire(LeaseTerms terms, Duration wait) {
        Duration asked = Durations.min(wait, LONGEST_WAIT);
        Map<String, Object> fields = new LinkedHashMap<>(terms.fields());
        fields.put("ttl", terms.ttl());
        Supplier<Request> alone = () -> {
            Map<String, Object> body = new LinkedHashMap<>(fields);
            body.put("lease", terms.lease());
            body.put("wait", asked);
            return new Request("POST", terms.path(), Request.Effect.HARMLESS)
                    .json(body)
                    .mayTake(asked);
        };
        return new LeaseCall(alone, wait.isZero() ? entry("acquire", terms, fields) : null, true);
    }

    /** {@code changes} are new terms, and usually there are none. */
    static LeaseCall renew(LeaseTerms terms, Map<String, Object> changes) {
        return new LeaseCall(
                () -> changes.isEmpty()
                        ? about(terms, "PATCH")
                        : about(terms, "PATCH").json(changes),
                entry("renew", terms, changes),
                false);
    }

    /** {@code status} is the backend's answer to the holder of a permit. */
    static LeaseCall release(LeaseTerms terms, @Nullable Integer status) {
        return new LeaseCall(
                () -> about(terms, "DELETE").query("status", status), entry("release", terms, Map.of()), false);
    }

    boolean fitsInAGroup() {
        return entry != null;
    }

    private static Request about(LeaseTerms terms, String method) {
        return new Request(method, terms.path(), Request.Effect.HARMLESS).header("Lease-Id", terms.lease());
    }

    private static @Nullable String entry(String action, LeaseTerms terms, Map<String, Object> fields) {
        if (terms.key() == null) {
            return null;
        }
        // This is on the path of every call, and only the key and the fields need escaping.
        StringBuilder json = new StringBuilder(160).append("{\"action\":\"").append(action);
        json.append("\",\"lease\":\"").append(terms.lease()).append("\",\"key\":\"");
        JsonStringEncoder.getInstance().quoteAsString(terms.key(), json);
        if (fields.isEmpty()) {
            json.append("\"}");
        } else {
            String object = Urls.requireUnicode(JsonText.write(fields));
            json.append("\",").append(object, 1, object.length());
        }
        return json.length() <= LONGEST_ENTRY ? json.toString() : null;
    }

    /** The entry holds the lease, which is a secret. */
    @Override
    public String toString() {
        return "a call about a lease";
    }
}
