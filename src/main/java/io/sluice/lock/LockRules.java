package io.sluice.lock;

import io.sluice.lock.Outcome.Granted;
import io.sluice.lock.Outcome.Queued;
import io.sluice.lock.Outcome.Reason;
import io.sluice.lock.Outcome.Refused;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What each request does to the locks, at one instant. It does no I/O and reads no clock. */
final class LockRules {
    final Turns turns;
    final ItemRules items;

    private final WorkingCopy copy;
    private final Turns.Context context;
    private final long now;

    LockRules(WorkingCopy copy, Turns.Context context, long now) {
        this.copy = copy;
        this.context = context;
        this.now = now;
        turns = new Turns(copy, context, now);
        items = new ItemRules(copy, turns, context, now);
    }

    void announce(Collection<String> keys) {
        copy.announce(keys);
    }

    /** Grants or refuses at once. */
    Outcome acquire(Ask ask) {
        List<Lock> locks = turns.served(ask.keys());
        Outcome outcome = withoutWaiting(ask, Hold.NO_SEAT, locks);
        return outcome == null ? refuse(Reason.HELD, ask, locks) : outcome;
    }

    /**
     * Grants, or puts the seat in line.
     *
     * @param again whether this seat has asked before. It then learns where it stands, and rejoins if it had lapsed.
     */
    Outcome await(Ask ask, long seat, long replica, boolean again) {
        List<Lock> locks = turns.served(ask.keys());
        Outcome handed = turns.handOffs().get(seat);
        Outcome outcome = handed == null ? withoutWaiting(ask, seat, locks) : handed;
        if (outcome != null) {
            return outcome;
        }
        List<Place> places = again || ask.mayBeRepeat() ? placesOf(ask, locks) : List.of();
        if (places.isEmpty()) {
            join(ask, context.nextNumber(), seat, replica);
            return new Queued();
        }
        Place old = places.getFirst();
        if (again && old.seat() != seat) {
            return refuse(Reason.TAKEN_OVER, ask, locks);
        }
        if (!isRepeatOf(ask, old.owner(), old.maxHolders())
                || places.size() != locks.size()
                || !places.stream()
                        .allMatch(place ->
                                place.seat() == old.seat() && ask.keys().contains(place.key()))) {
            return refuse(Reason.LEASE_IN_USE, ask, locks);
        }
        if (old.seat() != seat || old.replica() != replica) {
            turns.dismiss(old.seat());
            copy.leave(old.seat(), old.lease(), locks);
            join(ask, old.ticket(), seat, replica);
            turns.serve(locks);
        }
        return Objects.requireNonNullElse(turns.handOffs().get(seat), new Queued());
    }

    /**
     * Takes the seat out of line. If it was granted meanwhile, the grant stands or is given back.
     *
     * @param listening whether its client can still be told of a grant
     */
    Outcome withdraw(Ask ask, long seat, boolean listening) {
        List<Lock> locks = turns.locks(ask.keys());
        List<Hold> own = holdsOf(ask.lease(), locks);
        if (listening && own.size() == locks.size() && own.getFirst().seat() == seat) {
            return new Granted(own);
        }
        own.stream().filter(hold -> hold.seat() == seat).forEach(hold -> turns.end(hold, now));
        copy.leave(seat, ask.lease(), locks);
        turns.serve(locks);
        return refuse(Reason.HELD, ask, locks);
    }

    /** Removes places whose replica has died. */
    void lapse(List<Place> places) {
        announce(places.stream().map(Place::key).toList());
        places.forEach(place -> copy.leave(place.seat(), place.lease(), turns.locks(List.of(place.key()))));
        turns.served(places.stream().map(Place::key).distinct().toList());
    }

    /** What the lease holds of that key, or with null of all keys. */
    List<Hold> holdsOf(String lease, @Nullable String key) {
        return holdsOf(lease, turns.served(key == null ? copy.keysOf(lease, null) : List.of(key)));
    }

    /** What a renewal applies to: keys that were taken together are renewed together. */
    List<Hold> reachOfRenewal(String lease, @Nullable String key) {
        List<Hold> own = holdsOf(lease, key);
        return key == null || own.isEmpty() ? own : wholeGrant(own.getFirst());
    }

    /** Without a {@code ttl}, each hold has its own. */
    List<Hold> renew(List<Hold> holds, @Nullable Long ttl) {
        List<Hold> renewed = holds.stream()
                .map(hold -> hold.renewed(ttl == null ? hold.ttl() : ttl, now))
                .toList();
        renewed.forEach(hold -> copy.get(hold.key()).put(hold));
        return renewed;
    }

    List<Hold> release(List<Hold> holds) {
        holds.forEach(hold -> turns.end(hold, hold.keptUntil()));
        serveKeysOf(holds);
        return holds;
    }

    /** What a force would end: the key's holders, or the one with that fence, with all the keys of their grants. */
    List<Hold> reachOfForce(String key, @Nullable Long fence) {
        return List.copyOf(turns.served(List.of(key)).getFirst().holds()).stream()
                .filter(hold -> fence == null || hold.fence() == fence)
                .flatMap(hold -> wholeGrant(hold).stream())
                .toList();
    }

    /** Ends those holds at once, despite {@code holdAtLeast}. */
    List<Hold> force(List<Hold> holds) {
        holds.forEach(hold -> turns.end(hold, now));
        serveKeysOf(holds);
        return holds;
    }

    private @Nullable Outcome withoutWaiting(Ask ask, long seat, List<Lock> locks) {
        List<Hold> own = holdsOf(ask.lease(), locks);
        if (own.isEmpty()) {
            return locks.stream().allMatch(lock -> lock.isOpenTo(ask.maxHolders()))
                    ? turns.grant(ask, seat, locks)
                    : null;
        }
        Hold first = own.getFirst();
        if (!isRepeatOf(ask, first.owner(), first.maxHolders())
                || own.size() != locks.size()
                || own.stream().anyMatch(hold -> hold.fence() != first.fence())) {
            return refuse(Reason.LEASE_IN_USE, ask, locks);
        }
        // This request now relies on the grant, so the one that got it must no longer give it back.
        if (first.seat() != seat) {
            own.forEach(hold -> copy.get(hold.key()).put(hold.acknowledged()));
        }
        return new Granted(own);
    }

    private static boolean isRepeatOf(Ask ask, @Nullable String owner, int maxHolders) {
        return Objects.equals(ask.owner(), owner) && Mode.of(ask.maxHolders()) == Mode.of(maxHolders);
    }

    private Refused refuse(Reason reason, Ask ask, List<Lock> locks) {
        Lock inTheWay = locks.stream()
                .filter(lock -> !lock.hasRoomFor(ask.maxHolders()))
                .findFirst()
                .or(() -> locks.stream().filter(lock -> lock.head() != null).findFirst())
                .orElse(locks.getFirst());
        return new Refused(reason, inTheWay.key, List.copyOf(inTheWay.holds()), inTheWay.roomAt(ask.maxHolders(), now));
    }

    /** All the places of the lease's requests that stand in any of these lines. */
    private List<Place> placesOf(Ask ask, List<Lock> locks) {
        if (locks.stream().allMatch(lock -> lock.head() == null)) {
            return List.of();
        }
        List<Place> all = copy.placesOf(List.of(ask.lease()));
        List<Long> seats = all.stream()
                .filter(place -> ask.keys().contains(place.key()))
                .map(Place::seat)
                .toList();
        return all.stream().filter(place -> seats.contains(place.seat())).toList();
    }

    private void join(Ask ask, long ticket, long seat, long replica) {
        copy.join(ask.keys().stream()
                .map(key -> new Place(key, ticket, ask.lease(), ask.owner(), ask.maxHolders(), seat, replica))
                .toList());
    }

    private void serveKeysOf(List<Hold> holds) {
        turns.served(holds.stream().map(Hold::key).toList());
    }

    private List<Hold> wholeGrant(Hold hold) {
        String lease = hold.lease();
        return hold.joint() && lease != null
                ? holdsOf(lease, turns.served(copy.keysOf(lease, hold.fence()))).stream()
                        .filter(part -> part.fence() == hold.fence())
                        .toList()
                : List.of(hold);
    }

    private static List<Hold> holdsOf(String lease, List<Lock> locks) {
        List<Hold> holds = new ArrayList<>(locks.size());
        for (Lock lock : locks) {
            Hold hold = lock.heldBy(lease);
            if (hold != null) {
                holds.add(hold);
            }
        }
        return holds;
    }
}
