package io.sluice.lock;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/** The two tables as lists, for tests of the rules alone. */
final class MemoryLocks implements LockSource {
    final List<Hold> holds = new ArrayList<>();
    final List<PlaceInLine> places = new ArrayList<>();
    int placesRead;

    @Override
    public Rows load(Collection<String> keys) {
        return new Rows(
                holds.stream().filter(hold -> keys.contains(hold.key())).toList(),
                keys.stream()
                        .flatMap(key -> line(key, Long.MIN_VALUE, FRONT).stream())
                        .toList());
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
    public List<String> keysHeldBy(String lease, Long fence) {
        return holds.stream()
                .filter(hold -> lease.equals(hold.lease()) && (fence == null || hold.fence() == fence))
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
    }
}
