package io.sluice.lock;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What batch items do to the locks, at one instant. {@link LockRules} has what requests do. */
final class ItemRules {
    private static final long RETRY_MICROS = 1_000_000;

    private final WorkingCopy copy;
    private final Turns turns;
    private final Turns.Context context;
    private final long now;

    ItemRules(WorkingCopy copy, Turns turns, Turns.Context context, long now) {
        this.copy = copy;
        this.turns = turns;
        this.context = context;
        this.now = now;
    }

    Attempt acquire(String key, long item, String lease, String owner, long expiresAt) {
        Lock lock = turns.served(List.of(key)).getFirst();
        Hold own = lock.heldBy(lease);
        if (own != null) {
            lock.put(own.renewed(expiresAt - now, now));
            return new Attempt.Granted(own.fence());
        }
        Hold offer = lock.offerTo(item);
        if (offer != null) {
            lock.remove(offer);
        } else if (!lock.isOpenTo(Mode.ALONE)) {
            return new Attempt.Held(lock.holds().isEmpty() ? now + RETRY_MICROS : lock.roomAt(Mode.ALONE, now));
        }
        long fence = context.nextNumber();
        lock.put(Hold.ofItem(key, fence, lease, owner, Hold.NO_SEAT, now, expiresAt));
        turns.serve(List.of(lock));
        return new Attempt.Granted(fence);
    }

    /** Gives each item its pool's place in its key's line, unless an earlier item has it. Returns those that got it. */
    List<WaitingItem> join(Collection<WaitingItem> items) {
        Map<String, Place> earliest = new HashMap<>();
        items.stream()
                .map(Place::of)
                .forEach(place -> earliest.merge(
                        place.lease(), place, (one, other) -> one.ticket() < other.ticket() ? one : other));
        copy.announce(items.stream().map(WaitingItem::key).toList());
        for (Place present : copy.placesOf(List.copyOf(earliest.keySet()))) {
            Place wanted = earliest.get(present.lease());
            if (wanted != null && wanted.ticket() < present.ticket()) {
                copy.leave(present.seat(), present.lease(), turns.locks(List.of(present.key())));
            } else {
                earliest.remove(present.lease());
            }
        }
        List<WaitingItem> placed = new ArrayList<>();
        for (Place place : earliest.values()) {
            copy.join(List.of(place));
            placed.add(place.asItem());
        }
        turns.served(earliest.values().stream().map(Place::key).toList());
        return placed;
    }

    void release(String key, String lease, long notBefore) {
        List<Lock> locks = turns.served(List.of(key));
        Hold own = locks.getFirst().heldBy(lease);
        if (own != null) {
            turns.end(own, notBefore);
            turns.serve(locks);
        }
    }
}
