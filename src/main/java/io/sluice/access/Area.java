package io.sluice.access;

import static io.sluice.access.Scope.ADMIN;
import static io.sluice.access.Scope.READ;

import io.sluice.common.Problem;
import java.util.List;
import java.util.stream.Collectors;

/** A part of the API, with the scopes that may read it and those that may change it. */
@SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
enum Area {
    LOCKS(List.of(Scope.LOCKS, READ, ADMIN), List.of(Scope.LOCKS, ADMIN)),
    BATCHES(List.of(Scope.BATCHES, READ, ADMIN), List.of(Scope.BATCHES, ADMIN)),
    POOLS(List.of(Scope.BATCHES, READ, ADMIN), List.of(ADMIN)),
    METRICS(List.of(READ, ADMIN), List.of(ADMIN)),
    INFO(List.of(READ, ADMIN), List.of(ADMIN)),
    /** Read without a token. */
    PUBLIC(List.of(), List.of(ADMIN)),
    /** Every other path, so that an endpoint which nobody has placed is closed. */
    ELSEWHERE(List.of(ADMIN), List.of(ADMIN));

    private final List<Scope> readers;
    private final List<Scope> writers;

    Area(List<Scope> readers, List<Scope> writers) {
        this.readers = readers;
        this.writers = writers;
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
