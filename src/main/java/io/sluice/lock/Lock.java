package io.sluice.lock;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** One key in one transaction: all its holders, and its line, which is read from the front only as far as needed. */
final class Lock {
    private static final long WHOLE_LINE = Long.MAX_VALUE;
    private static final int PLACES_A_READ = 64;
    private static final Comparator<Hold> BY_FENCE = Comparator.comparingLong(Hold::fence);

    /** No more of a line is kept for the next transaction, which has to copy it. */
    private static final int PLACES_KEPT = 128;

    final String key;

    /** By fence. A key can have thousands, which every transaction copies, and a list is the quickest to copy. */
    private final List<Hold> holds;

    /** By fence. */
    private final Map<Long, Change> changes = new TreeMap<>();

    private final NavigableMap<Long, PlaceInLine> line = new TreeMap<>();
    private final LockSource source;
    private final LongPredicate hasLeft;
    private long lineKnownThrough;
    private long lowestFence;
    private boolean moved;
    private boolean changed;

    /** Set if the holds are a pool's permits. */
    @Nullable
    PermitLine permits;

    /** A hold as it is stored and as it is now. Null means that there is none. */
    private record Change(@Nullable Hold stored, @Nullable Hold now) {}

    /** The stored line may still show waiters that this transaction has taken out; {@code hasLeft} knows their ids. */
    Lock(StoredLock committed, LockSource source, LongPredicate hasLeft) {
        this.key = committed.key();
        this.source = source;
        this.hasLeft = hasLeft;
        lowestFence = committed.lowestFence();
        holds = new ArrayList<>(committed.holds());
        holds.sort(BY_FENCE);
        learn(committed.front(), committed.wholeLine());
    }

    Collection<Hold> holds() {
        return holds;
    }

    @Nullable
    Hold heldBy(String lease) {
        for (Hold hold : holds) {
            // A string keeps its hash, so most holders' leases need not be read.
            String held = hold.lease();
            if (held != null && held.hashCode() == lease.hashCode() && held.equals(lease)) {
                return hold;
            }
        }
        return null;
    }

    @Nullable
    Hold offerTo(long item) {
        for (Hold hold : holds) {
            if (hold.waiterId() == PlaceInLine.waiterIdOf(item)) {
                return hold;
            }
        }
        return null;
    }

    /** Whether a request that is not in line may have the key at once. */
    boolean isOpenTo(int maxHolders) {
        return head() == null && hasRoomFor(maxHolders);
    }

    /** Whether nobody can get it, however long they wait. */
    boolean refusesAll() {
        return permits != null && !permits.budget().givesPermits();
    }

    boolean hasRoomFor(int maxHolders) {
        if (permits != null) {
            return permits.hasRoom();
        }
        int most = maxHolders;
        for (Hold hold : holds) {
            most = Math.min(most, hold.maxHolders());
        }
        return holds.isEmpty() || holds.size() < most;
    }

    /** The first time at which expiry alone could make room. */
    long roomAt(int maxHolders, long now) {
        if (permits != null) {
            return permits.budget().roomAt();
        } else if (hasRoomFor(maxHolders)) {
            return now;
        }
        var expiries = holds.stream().mapToLong(Hold::takenUntil);
        return (maxHolders == Mode.ALONE ? expiries.max() : expiries.min()).orElseThrow();
    }

    void put(Hold hold) {
        int at = Collections.binarySearch(holds, hold, BY_FENCE);
        Hold before = at < 0 ? null : holds.set(at, hold);
        if (before == null) {
            holds.add(-at - 1, hold);
        }
        noteChange(hold.fence(), before, hold);
        changed = true;
        moved |= before == null || hold.takenUntil() < before.takenUntil();
    }

    void remove(Hold hold) {
        int at = Collections.binarySearch(holds, hold, BY_FENCE);
        if (at >= 0) {
            noteChange(hold.fence(), holds.remove(at), null);
        }
        lowestFence = Math.max(lowestFence, hold.fence());
        changed = true;
        moved = true;
    }

    private void noteChange(long fence, @Nullable Hold before, @Nullable Hold now) {
        changes.merge(fence, new Change(before, now), (first, _) -> new Change(first.stored(), now));
    }

    @Nullable
    PlaceInLine head() {
        return placeAfter(Long.MIN_VALUE);
    }

    /** The first waiter that is not a batch item. The search is short, as each pool has one place at most. */
    @Nullable
    PlaceInLine firstRequest() {
        PlaceInLine place = head();
        while (place != null && place.isItem()) {
            place = placeAfter(place.ticket());
        }
        return place;
    }

    /** How many are in line, counting no further than {@code most}. */
    int waiting(int most) {
        int count = 0;
        for (long ticket = Long.MIN_VALUE; count < most; count++) {
            PlaceInLine next = placeAfter(ticket);
            if (next == null) {
                break;
            }
            ticket = next.ticket();
        }
        return count;
    }

    private @Nullable PlaceInLine placeAfter(long ticket) {
        while (true) {
            Map.Entry<Long, PlaceInLine> next = line.higherEntry(ticket);
            if (lineKnownThrough == WHOLE_LINE || (next != null && next.getKey() <= lineKnownThrough)) {
                return next == null ? null : next.getValue();
            }
            List<PlaceInLine> read = source.line(key, lineKnownThrough, PLACES_A_READ);
            learn(read, read.size() < PLACES_A_READ);
        }
    }

    private void learn(List<PlaceInLine> read, boolean toTheEnd) {
        for (PlaceInLine place : read) {
            if (!hasLeft.test(place.waiterId())) {
                line.put(place.ticket(), place);
            }
        }
        lineKnownThrough = toTheEnd
                ? WHOLE_LINE
                : read.isEmpty() ? Long.MIN_VALUE : read.getLast().ticket();
    }

    /** False only if it is certain, without a further query, that no place in this line has that lease. */
    boolean mayHavePlaceOf(String lease) {
        return head() != null
                && (lineKnownThrough != WHOLE_LINE
                        || line.values().stream()
                                .anyMatch(place -> place.lease().equals(lease)));
    }

    void join(PlaceInLine place) {
        line.put(place.ticket(), place);
        changed = true;
    }

    void leave(long waiterId) {
        line.values().removeIf(place -> place.waiterId() == waiterId);
        moved = true;
        changed = true;
    }

    void markMoved() {
        moved = true;
    }

    /** Whether this transaction changed the holders or the line so that the first waiter may need a new alarm. */
    boolean hasMoved() {
        return moved;
    }

    /** Whether this transaction has granted, renewed or ended a hold, or changed the line. */
    boolean hasChanged() {
        return changed;
    }

    /** The key as it will be once this transaction has committed. */
    StoredLock asStored() {
        List<PlaceInLine> front = line.isEmpty()
                ? List.of()
                : line.headMap(lineKnownThrough, true).values().stream()
                        .limit(PLACES_KEPT)
                        .toList();
        return new StoredLock(
                key,
                List.copyOf(holds),
                front,
                lineKnownThrough == WHOLE_LINE && front.size() == line.size(),
                holds.isEmpty() ? lowestFence : holds.getFirst().fence());
    }

    /** How the holders differ from those in the store. */
    record HoldChanges(List<Hold> added, List<Hold> changed, List<Hold> removed) {}

    void collect(HoldChanges into) {
        for (Change change : changes.values()) {
            Hold stored = change.stored();
            Hold now = change.now();
            if (now == null && stored != null) {
                into.removed().add(stored);
            } else if (now != null && !now.equals(stored)) {
                (stored == null ? into.added() : into.changed()).add(now);
            }
        }
    }
}
