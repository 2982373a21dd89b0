package io.sluice.lock;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The locks as they were last committed. */
interface LockSource {
    /** How many places {@link #load} gives of each line: the one to serve, and the one that is then first. */
    int FRONT = 2;

    /** The limit on renewing or releasing a whole lease. Only one that was reused for many grants can exceed it. */
    int MOST_KEYS_A_LEASE = 1_000;

    /**
     * The key, if it can be had without a query.
     *
     * @param likelyFree whether the source may guess that it is free
     */
    default @Nullable StoredLock atHand(String key, boolean likelyFree) {
        return null;
    }

    List<StoredLock> load(Collection<String> keys);

    List<PlaceInLine> line(String key, long afterTicket, int limit);

    /** By lease, leaving out those that hold nothing. Each list stops at one more than {@link #MOST_KEYS_A_LEASE}. */
    Map<String, List<String>> keysHeldBy(Collection<String> leases);

    List<String> keysOfGrant(String lease, long fence);

    List<PlaceInLine> placesOf(Collection<String> leases);
}
