package io.sluice.lock;

import io.sluice.common.Problem;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The locks that one transaction has touched, laid over those in the store. */
final class WorkingCopy {
    private static final int STRETCH = 64;

    private final LockSource source;
    private final Set<String> announced = new HashSet<>();
    private final Map<String, Lock> locks = new HashMap<>();
    private final Map<Long, List<Place>> joined = new LinkedHashMap<>();
    private final Map<Long, String> leasesThatLeft = new HashMap<>();

    WorkingCopy(LockSource source) {
        this.source = source;
    }

    void announce(Collection<String> keys) {
        for (String key : keys) {
            if (!locks.containsKey(key)) {
                announced.add(key);
            }
        }
    }

    Lock get(String key) {
        if (!locks.containsKey(key)) {
            announced.add(key);
            loadAnnounced();
        }
        return Objects.requireNonNull(locks.get(key));
    }

    private void loadAnnounced() {
        LockSource.Rows rows = source.load(announced);
        Map<String, List<Hold>> holds = new HashMap<>();
        Map<String, List<Place>> fronts = new HashMap<>();
        rows.holds()
                .forEach(hold -> holds.computeIfAbsent(hold.key(), _ -> new ArrayList<>())
                        .add(hold));
        rows.fronts()
                .forEach(place -> fronts.computeIfAbsent(place.key(), _ -> new ArrayList<>())
                        .add(place));
        for (String key : announced) {
            Lock.Stretch front = stillThere(fronts.getOrDefault(key, List.of()), LockSource.FRONT);
            locks.put(
                    key,
                    new Lock(
                            key,
                            holds.getOrDefault(key, List.of()),
                            front,
                            after -> stillThere(source.line(key, after, STRETCH), STRETCH)));
        }
        announced.clear();
    }

    private Lock.Stretch stillThere(List<Place> stored, int asked) {
        Lock.Stretch stretch = Lock.Stretch.of(stored, asked);
        return leasesThatLeft.isEmpty()
                ? stretch
                : new Lock.Stretch(stored.stream().filter(this::isStillThere).toList(), stretch.through());
    }

    private boolean isStillThere(Place stored) {
        return !leasesThatLeft.containsKey(stored.seat());
    }

    /** Every key that the lease may hold, in order. A fence narrows the search to one grant. */
    List<String> keysOf(String lease, @Nullable Long fence) {
        List<String> stored = source.keysHeldBy(lease, fence);
        if (stored.size() > LockSource.MOST_KEYS_A_LEASE) {
            throw Problem.badRequest(
                    "That lease holds more than 1,000 keys. Renew or release them one by one, and use a new lease for each acquisition.");
        }
        Stream<String> here = locks.values().stream()
                .filter(lock -> lock.heldBy(lease) != null)
                .map(lock -> lock.key);
        return Stream.concat(stored.stream(), here).distinct().sorted().toList();
    }

    List<Place> placesOf(Collection<String> leases) {
        Set<String> sought = new HashSet<>(leases);
        return Stream.concat(
                        source.placesOf(sought).stream().filter(this::isStillThere),
                        joined.values().stream().flatMap(List::stream).filter(place -> sought.contains(place.lease())))
                .toList();
    }

    /** The places of one seat. */
    void join(List<Place> places) {
        joined.put(places.getFirst().seat(), places);
        places.forEach(place -> get(place.key()).join(place));
    }

    void leave(long seat, String lease, List<Lock> lines) {
        joined.remove(seat);
        leasesThatLeft.put(seat, lease);
        lines.forEach(lock -> lock.leave(seat));
    }

    Lock.Changes holdChanges() {
        Lock.Changes changes = new Lock.Changes();
        locks.values().forEach(lock -> lock.collect(changes));
        return changes;
    }

    /** By seat. These go before {@link #placesJoined} come, as a place that is taken over keeps its ticket. */
    Map<Long, String> leasesThatLeft() {
        return leasesThatLeft;
    }

    List<Place> placesJoined() {
        return joined.values().stream().flatMap(List::stream).toList();
    }
}
