package io.sluice.access;

import static io.sluice.access.Scope.ADMIN;
import static io.sluice.access.Scope.READ;

import io.sluice.common.Problem;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A part of the API, with the scopes that may read it and those that may change it. */
@SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
enum EndpointGroup {
    LOCKS(List.of(Scope.LOCKS, READ, ADMIN), List.of(Scope.LOCKS, ADMIN)),
    BATCHES(List.of(Scope.BATCHES, READ, ADMIN), List.of(Scope.BATCHES, ADMIN)),
    POOLS(List.of(Scope.BATCHES, READ, ADMIN), List.of(ADMIN)),
    PERMITS(List.of(Scope.BATCHES, READ, ADMIN), List.of(Scope.BATCHES, ADMIN)),
    METRICS(List.of(READ, ADMIN), List.of(ADMIN)),
    INFO(List.of(READ, ADMIN), List.of(ADMIN)),
    /** Read without a token. */
    PUBLIC(List.of(), List.of(ADMIN)),
    /** Every other path, so that a new endpoint needs the admin scope until it is given a group. */
    ELSEWHERE(List.of(ADMIN), List.of(ADMIN));

    private static final Pattern OF_PERMITS = Pattern.compile("/pools/[^/]+/permits");

    private final List<Scope> readers;
    private final List<Scope> writers;

    EndpointGroup(List<Scope> readers, List<Scope> writers) {
        this.readers = readers;
        this.writers = writers;
    }

    /**
     * Paths are compared as they were sent, undecoded, which is also how Spring MVC splits them into segments. So
     * another spelling of a path can only fall to {@link #ELSEWHERE}, never into a group that asks for less.
     */
    static EndpointGroup of(String path, String actuator) {
        if (isUnder(path, "/locks") || path.equals("/lock-operations")) {
            return LOCKS;
        } else if (isUnder(path, "/batches") || path.equals("/items")) {
            return BATCHES;
        } else if (isUnder(path, "/pools")) {
            return OF_PERMITS.matcher(path).matches() ? PERMITS : POOLS;
        } else if (Stream.of("/", "/v3/api-docs.yaml", "/swagger-ui.html").anyMatch(path::equals)
                || Stream.of("/console", "/v3/api-docs", "/swagger-ui", actuator + "/health")
                        .anyMatch(root -> isUnder(path, root))) {
            return PUBLIC;
        } else if (path.equals(actuator + "/prometheus") || isUnder(path, actuator + "/metrics")) {
            return METRICS;
        }
        return path.equals(actuator + "/info") || path.equals(actuator) ? INFO : ELSEWHERE;
    }

    private static boolean isUnder(String path, String root) {
        return path.startsWith(root) && (path.length() == root.length() || path.charAt(root.length()) == '/');
    }

    void admit(Bearer bearer, boolean reading) {
        List<Scope> sufficient = reading ? readers : writers;
        if (sufficient.stream().noneMatch(bearer.scopes()::contains)) {
            throw Problem.forbidden(
                    this == ELSEWHERE
                            ? "This path is not in the API, or needs the admin scope. /swagger-ui.html lists the endpoints."
                            : sufficient.stream()
                                    .map(Scope::toString)
                                    .collect(Collectors.joining(" or ", "This needs a token with the scope ", ".")));
        }
        if (this == METRICS && bearer.caller().pools() != null) {
            throw Problem.forbidden("Metrics show every pool, so they need a token that is not limited to some pools.");
        }
    }
}
