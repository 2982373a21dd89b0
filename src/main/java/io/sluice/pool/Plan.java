package io.sluice.pool;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a runner brings to its next {@linkplain Steps step}. Times are on the runner's clock.
 *
 * @param held how many claims it has besides those of the results
 * @param unsent how many of those wait for a slot
 * @param lastClaim the number of the latest claim that it has heard of
 * @param unsure whether its last step may have committed without its hearing
 * @param version of the pool, when it last looked
 * @param lastStart when its last call started; null unless it already runs the pool
 *  @param backends how it stands with each backend that it has called lately
 * @param hindrance why it wants no claims, if so
 */
record Plan(
        String pool,
        long replica,
        List<Result> results,
        int held,
        int unsent,
        long lastClaim,
        boolean unsure,
        long version,
        @Nullable Long lastStart,
        Map<String, Backend> backends,
        @Nullable WaitingOn hindrance) {

    /** About the most that a step reads of items, or writes of outputs, so that it stays short. */
    static final int MOST_BYTES = 2 << 20;

    /**
     * How the runner stands with one backend.
     *
     * @param claims how many it has for it
     * @param mostClaims how many it may have just now
     * @param window how many calls the backend is thought to bear at once; 0 while it is taken to be down
     * @param downFor for how long it has been down
     */
    record Backend(int claims, int mostClaims, int window, long downFor, Streaks streaks, Pick pick) {
        static final Backend HEALTHY =
                new Backend(0, Throttle.UNLIMITED, Throttle.UNLIMITED, 0, Streaks.NONE, Pick.RETRIES_FIRST);

        boolean isSpared() {
            return window != Throttle.UNLIMITED;
        }

        /** One item's tries are too few to close the window, so a few that found it unavailable count too. */
        boolean seemsDownAfter(int triesOfOneItem) {
            return window == 0 || streaks.unavailable() >= Math.max(3, triesOfOneItem);
        }

        Backend closed() {
            return new Backend(claims, 0, 0, downFor, streaks, pick);
        }
    }

    Backend backend(String name) {
        return backends.getOrDefault(name, Backend.HEALTHY);
    }

    /** With those backends closed, as a {@code Retry-After} that another runner was sent may require. */
    Plan withClosed(Set<String> closed) {
        if (closed.isEmpty()) {
            return this;
        }
        Map<String, Backend> all = new HashMap<>(backends);
        closed.forEach(name -> all.put(name, backend(name).closed()));
        return new Plan(pool, replica, results, held, unsent, lastClaim, unsure, version, lastStart, all, hindrance);
    }
}
