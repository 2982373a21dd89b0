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

/** The locks that one transaction has touched: the stored rows, loaded on first use, with its changes applied. */
final class WorkingCopy {
    private final LockSource source;
    private final Set<String> announced = new HashSet<>();
    private final Set<String> announcedLeases = new HashSet<>();
    private final Map<String, List<String>> storedKeysByLease = new HashMap<>();
    private final Map<String, Lock> locks = new HashMap<>();
    private final Map<Long, List<PlaceInLine>> joined = new LinkedHashMap<>();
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

    /** Names leases whose keys are all about to be used, so that one query finds them and one more loads them. */
    void announceLeases(Collection<String> leases) {
        announcedLeases.addAll(leases);
    }

    /** Says that these keys are probably free, as a request is about to ask for them. */
    void expectFree(Collection<String> keys) {
        keys.forEach(key -> findAtHand(key, true));
    }

    Lock get(String key) {
        if (!findAtHand(key, false)) {
            announced.add(key);
            loadAnnounced();
        }
        return Objects.requireNonNull(locks.get(key));
    }

    private boolean findAtHand(String key, boolean likelyFree) {
        if (locks.containsKey(key)) {
            return true;
        }
        StoredLock stored = source.atHand(key, likelyFree);
        if (stored != null) {
            add(stored);
        }
        return stored != null;
    }

    private void loadAnnounced() {
        announced.removeIf(key -> findAtHand(key, false));
        source.load(announced).forEach(this::add);
        announced.clear();
    }

    private void add(StoredLock stored) {
        locks.put(stored.key(), new Lock(stored, source, this::hasLeft));
    }

    private boolean hasLeft(long waiterId) {
        return leasesThatLeft.containsKey(waiterId);
    }

    /** The keys on which the lease might have a hold, sorted. The caller must still check each hold. */
    List<String> keysOf(String lease, @Nullable Long fence) {
        List<String> stored = fence == null ? storedKeysOf(lease) : source.keysOfGrant(lease, fence);
        if (stored.size() > LockSource.MOST_KEYS_A_LEASE) {
            throw Problem.badRequest(
                    "That lease holds more than 1,000 keys. Renew or release them one by one, and use a new lease for each acquisition.");
        }
        Stream<String> here = locks.values().stream()
                .filter(lock -> lock.hasChanged() && lock.heldBy(lease) != null)
                .map(lock -> lock.key);
        return Stream.concat(stored.stream(), here).distinct().sorted().toList();
    }

    private List<String> storedKeysOf(String lease) {
        if (!storedKeysByLease.containsKey(lease)) {
            announcedLeases.add(lease);
            Map<String, List<String>> found = source.keysHeldBy(announcedLeases);
            announcedLeases.forEach(each -> storedKeysByLease.put(each, found.getOrDefault(each, List.of())));
            announcedLeases.clear();
            found.values().stream()
                    .filter(keys -> keys.size() <= LockSource.MOST_KEYS_A_LEASE)
                    .forEach(this::announce);
        }
        return Objects.requireNonNull(storedKeysByLease.get(lease));
    }

    List<PlaceInLine> placesOf(Collection<String> leases) {
        Set<String> sought = new HashSet<>(leases);
        return Stream.concat(
                        source.placesOf(sought).stream().filter(place -> !hasLeft(place.waiterId())),
                        placesJoined().stream().filter(place -> sought.contains(place.lease())))
                .toList();
    }

    /** Puts one waiter in line, with a place for each of its keys. */
    void join(List<PlaceInLine> places) {
        joined.put(places.getFirst().waiterId(), places);
        places.forEach(place -> get(place.key()).join(place));
    }

    void leave(long waiterId, String lease, List<Lock> lines) {
        joined.remove(waiterId);
        leasesThatLeft.put(waiterId, lease);
        lines.forEach(lock -> lock.leave(waiterId));
    }

    Collection<Lock> loaded() {
        return locks.values();
    }

    Lock.HoldChanges holdChanges() {
        Lock.HoldChanges changes = new Lock.HoldChanges(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        locks.values().forEach(lock -> lock.collect(changes));
        return changes;
    }

    /** By waiter id. Delete these before inserting new places, since a place that is taken over keeps its ticket. */
    Map<Long, String> leasesThatLeft() {
        return leasesThatLeft;
    }

    List<PlaceInLine> placesJoined() {
        return joined.values().stream().flatMap(List::stream).toList();
    }
}
