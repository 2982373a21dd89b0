package io.sluice.lock;

import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The locks as they were last committed. */
interface LockSource {
    /** How many places {@link #load} gives of each line: the one to serve, and the one that is then first. */
    int FRONT = 2;

    /** Only a lease that is used again and again can hold more. */
    int MOST_KEYS_A_LEASE = 1_000;

    record Rows(List<Hold> holds, List<Place> fronts) {}

    Rows load(Collection<String> keys);

    List<Place> line(String key, long afterTicket, int limit);

    /** One more than {@link #MOST_KEYS_A_LEASE} at most. With a fence, only those of that grant. */
    List<String> keysHeldBy(String lease, @Nullable Long fence);

    List<Place> placesOf(Collection<String> leases);
}
