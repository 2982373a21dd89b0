package io.sluice.lock;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The two tables as lists, for tests of the rules alone. */
final class MemoryLocks implements LockSource {
    final List<Hold> holds = new ArrayList<>();
    final List<PlaceInLine> places = new ArrayList<>();
    int placesRead;

    /** What each replica keeps of the keys, as the store does. A key is dropped when another replica changes it. */
    private final Map<Integer, Map<String, StoredLock>> keptBy = new HashMap<>();

    private Map<String, StoredLock> kept = new HashMap<>();

    void forgetKept() {
        keptBy.clear();
    }

    void beginOn(int replica) {
        kept = keptBy.computeIfAbsent(replica, _ -> new HashMap<>());
    }

    @Override
    public StoredLock atHand(String key, boolean likelyFree) {
        return kept.get(key);
    }

    @Override
    public List<StoredLock> load(Collection<String> keys) {
        return keys.stream()
                .map(key -> {
                    List<PlaceInLine> front = line(key, Long.MIN_VALUE, FRONT);
                    return new StoredLock(key, holdsOf(key), front, front.size() < FRONT, 0);
                })
                .toList();
    }

    private List<Hold> holdsOf(String key) {
        return holds.stream().filter(hold -> hold.key().equals(key)).toList();
    }

    @Override
    public List<PlaceInLine> line(String key, long afterTicket, int limit) {
        List<PlaceInLine> line = places.stream()
                .filter(place -> place.key().equals(key) && place.ticket() > afterTicket)
                .sorted(Comparator.comparingLong(PlaceInLine::ticket))
                .limit(limit)
                .toList();
        placesRead += line.size();
        return line;
    }

    @Override
    public Map<String, List<String>> keysHeldBy(Collection<String> leases) {
        return holds.stream()
                .filter(hold -> hold.lease() != null && leases.contains(hold.lease()))
                .collect(groupingBy(Hold::lease, mapping(Hold::key, toList())));
    }

    @Override
    public List<String> keysOfGrant(String lease, long fence) {
        return holds.stream()
                .filter(hold -> lease.equals(hold.lease()) && hold.fence() == fence)
                .map(Hold::key)
                .toList();
    }

    @Override
    public List<PlaceInLine> placesOf(Collection<String> leases) {
        return places.stream().filter(place -> leases.contains(place.lease())).toList();
    }

    void save(WorkingCopy copy) {
        Lock.HoldChanges changes = copy.holdChanges();
        for (List<Hold> old : List.of(changes.removed(), changes.changed())) {
            old.forEach(gone -> holds.removeIf(hold -> hold.key().equals(gone.key()) && hold.fence() == gone.fence()));
        }
        holds.addAll(changes.changed());
        holds.addAll(changes.added());
        places.removeIf(place -> copy.leasesThatLeft().containsKey(place.waiterId()));
        places.addAll(copy.placesJoined());
        for (Lock lock : copy.loaded()) {
            if (lock.hasChanged()) {
                keptBy.values().forEach(ofReplica -> ofReplica.remove(lock.key));
            }
            kept.put(lock.key, lock.asStored());
        }
        keptBy.values().forEach(ofReplica -> ofReplica.values().forEach(this::requireSameAsStored));
    }

    private void requireSameAsStored(StoredLock lock) {
        List<PlaceInLine> line = places.stream()
                .filter(place -> place.key().equals(lock.key()))
                .sorted(Comparator.comparingLong(PlaceInLine::ticket))
                .limit(lock.wholeLine() ? Long.MAX_VALUE : lock.front().size())
                .toList();
        List<Hold> stored = holdsOf(lock.key());
        if (!line.equals(lock.front())
                || !Set.copyOf(stored).equals(Set.copyOf(lock.holds()))
                || stored.stream().anyMatch(hold -> hold.fence() < lock.lowestFence())) {
            throw new AssertionError("A replica keeps " + lock + ", but the store has " + stored + " and " + line);
        }
    }
}
