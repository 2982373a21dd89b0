package io.sluice.lock;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** One key in one transaction: all its holders, and as much of the front of its line as anyone looks at. */
final class Lock {
    private static final long WHOLE_LINE = Long.MAX_VALUE;

    final String key;
    private final NavigableMap<Long, Hold> stored = new TreeMap<>();
    private final NavigableMap<Long, Hold> holds = new TreeMap<>();
    private final NavigableMap<Long, Place> line = new TreeMap<>();
    private final LongFunction<Stretch> lineAfter;
    private long lineKnownThrough;
    private boolean moved;

    /**
     * Consecutive places of a line.
     *
     * @param through the last ticket that was looked at
     */
    record Stretch(List<Place> places, long through) {
        static Stretch of(List<Place> places, int asked) {
            return new Stretch(
                    places,
                    places.size() < asked ? WHOLE_LINE : places.getLast().ticket());
        }
    }

    Lock(String key, List<Hold> holders, Stretch front, LongFunction<Stretch> lineAfter) {
        this.key = key;
        this.lineAfter = lineAfter;
        for (Hold hold : holders) {
            stored.put(hold.fence(), hold);
            holds.put(hold.fence(), hold);
        }
        learn(front);
    }

    Collection<Hold> holds() {
        return holds.values();
    }

    @Nullable
    Hold heldBy(String lease) {
        for (Hold hold : holds.values()) {
            if (lease.equals(hold.lease())) {
                return hold;
            }
        }
        return null;
    }

    @Nullable
    Hold offerTo(long item) {
        Map.Entry<Long, Hold> only = holds.firstEntry();
        return only != null && only.getValue().seat() == Place.seatOf(item) ? only.getValue() : null;
    }

    /** Whether a newcomer may have it at once. */
    boolean isOpenTo(int maxHolders) {
        return head() == null && hasRoomFor(maxHolders);
    }

    boolean hasRoomFor(int maxHolders) {
        int most = maxHolders;
        for (Hold hold : holds.values()) {
            most = Math.min(most, hold.maxHolders());
        }
        return holds.isEmpty() || holds.size() < most;
    }

    /** The first time at which expiry alone could make room. */
    long roomAt(int maxHolders, long now) {
        if (hasRoomFor(maxHolders)) {
            return now;
        }
        var expiries = holds.values().stream().mapToLong(Hold::expiresAt);
        return (maxHolders == Mode.ALONE ? expiries.max() : expiries.min()).orElseThrow();
    }

    void put(Hold hold) {
        Hold before = holds.put(hold.fence(), hold);
        moved |= before == null || hold.expiresAt() < before.expiresAt();
    }

    void remove(Hold hold) {
        holds.remove(hold.fence());
        moved = true;
    }

    @Nullable
    Place head() {
        return placeAfter(Long.MIN_VALUE);
    }

    /** It passes over one place at most for each pool. */
    @Nullable
    Place firstRequest() {
        Place place = head();
        while (place != null && place.isItem()) {
            place = placeAfter(place.ticket());
        }
        return place;
    }

    private @Nullable Place placeAfter(long ticket) {
        while (true) {
            Map.Entry<Long, Place> next = line.higherEntry(ticket);
            if (lineKnownThrough == WHOLE_LINE || (next != null && next.getKey() <= lineKnownThrough)) {
                return next == null ? null : next.getValue();
            }
            learn(lineAfter.apply(lineKnownThrough));
        }
    }

    private void learn(Stretch stretch) {
        stretch.places().forEach(place -> line.put(place.ticket(), place));
        lineKnownThrough = stretch.through();
    }

    void join(Place place) {
        line.put(place.ticket(), place);
    }

    void leave(long seat) {
        line.values().removeIf(place -> place.seat() == seat);
        moved = true;
    }

    /** Whether the turn of the head of the line may now come sooner than it was last told. */
    boolean hasMoved() {
        return moved;
    }

    /** How the holders differ from those in the store. */
    record Changes(List<Hold> added, List<Hold> changed, List<Hold> removed) {
        Changes() {
            this(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        }
    }

    void collect(Changes into) {
        for (Hold before : stored.values()) {
            if (!holds.containsKey(before.fence())) {
                into.removed().add(before);
            }
        }
        for (Hold hold : holds.values()) {
            Hold before = stored.get(hold.fence());
            if (!hold.equals(before)) {
                (before == null ? into.added() : into.changed()).add(hold);
            }
        }
    }
}
