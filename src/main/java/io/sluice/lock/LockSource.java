package io.sluice.lock;

import java.util.Collection;
import java.util.List;

/** The locks as they were last committed. */
interface LockSource {
    /** How many places {@link #load} gives of each line: the one to serve, and the one that is then first. */
    int FRONT = 2;

    record Rows(List<Hold> holds, List<Place> fronts) {}

    Rows load(Collection<String> keys);

    List<Place> line(String key, long afterTicket, int limit);

    List<String> keysHeldBy(String lease);

    List<Place> placesOf(String lease);
}
