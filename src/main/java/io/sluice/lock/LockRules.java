package io.sluice.lock;

import io.sluice.lock.AcquireResult.Denied;
import io.sluice.lock.AcquireResult.Granted;
import io.sluice.lock.AcquireResult.Queued;
import io.sluice.lock.AcquireResult.Reason;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * What each request does to the locks, at one instant. It reads no clock and writes nothing but the {@link WorkingCopy}.
 * That loads rows from its {@link LockSource} when they are first needed, so any method here may run a query.
 */
final class LockRules {
    final HandOffs handOffs;
    final ItemLocks items;

    private final WorkingCopy copy;
    private final HandOffs.Context context;
    private final long now;

    LockRules(WorkingCopy copy, HandOffs.Context context, long now) {
        this.copy = copy;
        this.context = context;
        this.now = now;
        handOffs = new HandOffs(copy, context, now);
        items = new ItemLocks(copy, handOffs, now);
    }

    /** Grants or refuses at once. */
    AcquireResult acquire(Acquisition asked) {
        copy.expectFree(asked.keys());
        List<Lock> locks = handOffs.served(asked.keys());
        AcquireResult result = withoutWaiting(asked, Hold.NO_WAITER, locks);
        return result == null ? refuse(Reason.HELD, asked, locks) : result;
    }

    /**
     * Grants, or puts the waiter in line. A repeat of a waiting request takes over the earlier one's ticket.
     *
     * @param again whether this waiter has asked before. It keeps its place, or rejoins if it was evicted.
     */
    AcquireResult await(Acquisition asked, long waiterId, long replica, boolean again) {
        if (!again) {
            copy.expectFree(asked.keys());
        }
        List<Lock> locks = handOffs.served(asked.keys());
        AcquireResult handed = handOffs.granted.get(waiterId);
        AcquireResult result = handed == null ? withoutWaiting(asked, waiterId, locks) : handed;
        if (result != null) {
            return result;
        } else if (locks.getFirst().refusesAll()) {
            return withdraw(asked, waiterId, true);
        }
        List<PlaceInLine> places = again || asked.mayBeRepeat() ? placesOf(asked, locks) : List.of();
        if (places.isEmpty()) {
            join(asked, context.numbers().getAsLong(), waiterId, replica);
            return new Queued();
        }
        PlaceInLine old = places.getFirst();
        if (again && old.waiterId() != waiterId) {
            return refuse(Reason.TAKEN_OVER, asked, locks);
        }
        if (!isRepeatOf(asked, old.owner(), old.maxHolders())
                || places.size() != locks.size()
                || !places.stream()
                        .allMatch(place -> place.waiterId() == old.waiterId()
                                && asked.keys().contains(place.key()))) {
            return refuse(Reason.LEASE_IN_USE, asked, locks);
        }
        if (old.waiterId() != waiterId || old.replica() != replica) {
            handOffs.dismiss(old.waiterId());
            copy.leave(old.waiterId(), old.lease(), locks);
            join(asked, old.ticket(), waiterId, replica);
            handOffs.serve(locks);
        }
        return Objects.requireNonNullElse(handOffs.granted.get(waiterId), new Queued());
    }

    /**
     * Takes the waiter out of line. If it was granted meanwhile, the grant stands or is given back.
     *
     * @param clientPresent whether its client can still be told of a grant
     */
    AcquireResult withdraw(Acquisition asked, long waiterId, boolean clientPresent) {
        List<Lock> locks = handOffs.locks(asked.keys());
        List<Hold> own = holdsOf(asked.lease(), locks);
        if (clientPresent && own.size() == locks.size() && own.getFirst().waiterId() == waiterId) {
            return new Granted(own);
        }
        locks.stream()
                .flatMap(lock -> lock.holds().stream())
                .filter(hold -> hold.waiterId() == waiterId)
                .toList()
                .forEach(hold -> handOffs.end(hold, now));
        copy.leave(waiterId, asked.lease(), locks);
        handOffs.serve(locks);
        return refuse(Reason.HELD, asked, locks);
    }

    /** Takes the waiters of dead replicas out of line, and returns their places. */
    List<PlaceInLine> evict(List<PlaceInLine> places) {
        copy.announce(places.stream().map(PlaceInLine::key).toList());
        places.forEach(handOffs::leave);
        handOffs.served(places.stream().map(PlaceInLine::key).distinct().toList());
        return places;
    }

    /** What the lease holds of that key, or with null of all keys. */
    List<Hold> holdsOf(String lease, @Nullable String key) {
        return holdsOf(lease, handOffs.served(key == null ? copy.keysOf(lease, null) : List.of(key)));
    }

    /** What a renewal applies to: keys that were taken together are renewed together. */
    List<Hold> holdsToRenew(String lease, @Nullable String key) {
        List<Hold> own = holdsOf(lease, key);
        return key == null || own.isEmpty() ? own : wholeGrant(own.getFirst());
    }

    /** Without a {@code ttl}, each hold is renewed for the ttl that it has. */
    List<Hold> renew(List<Hold> holds, @Nullable Long ttl, long holdAtLeast) {
        List<Hold> renewed = holds.stream()
                .map(hold -> hold.renewed(ttl == null ? hold.ttl() : ttl, now).keptAtLeast(holdAtLeast, now))
                .toList();
        renewed.forEach(hold -> copy.get(hold.key()).put(hold));
        return renewed;
    }

    List<Hold> release(List<Hold> holds) {
        return end(holds, Hold::keptUntil);
    }

    /** What a force would end: the key's holders, or the one with that fence, with all the keys of their grants. */
    List<Hold> holdsToForce(String key, @Nullable Long fence) {
        return List.copyOf(handOffs.served(List.of(key)).getFirst().holds()).stream()
                .filter(hold -> fence == null || hold.fence() == fence)
                .flatMap(hold -> wholeGrant(hold).stream())
                .toList();
    }

    /** Ends those holds at once, despite {@code holdAtLeast}. */
    List<Hold> force(List<Hold> holds) {
        return end(holds, _ -> now);
    }

    private List<Hold> end(List<Hold> holds, ToLongFunction<Hold> keptUntil) {
        holds.forEach(hold -> handOffs.end(hold, keptUntil.applyAsLong(hold)));
        handOffs.served(holds.stream().map(Hold::key).toList());
        return holds;
    }

    private @Nullable AcquireResult withoutWaiting(Acquisition asked, long waiterId, List<Lock> locks) {
        List<Hold> own = holdsOf(asked.lease(), locks);
        if (own.isEmpty()) {
            return locks.stream().allMatch(lock -> lock.isOpenTo(asked.maxHolders()))
                    ? handOffs.grant(asked, waiterId, locks)
                    : null;
        }
        Hold first = own.getFirst();
        if (!isRepeatOf(asked, first.owner(), first.maxHolders())
                || own.size() != locks.size()
                || own.stream().anyMatch(hold -> hold.fence() != first.fence())) {
            return refuse(Reason.LEASE_IN_USE, asked, locks);
        }
        // The client now knows of the grant, so the earlier request must not give it back if its connection closes.
        if (first.waiterId() != waiterId) {
            own.forEach(hold -> copy.get(hold.key()).put(hold.acknowledged()));
        }
        return new Granted(own);
    }

    private static boolean isRepeatOf(Acquisition asked, @Nullable String owner, int maxHolders) {
        return Objects.equals(asked.owner(), owner) && Mode.of(asked.maxHolders()) == Mode.of(maxHolders);
    }

    private Denied refuse(Reason reason, Acquisition asked, List<Lock> locks) {
        Lock inTheWay = locks.stream()
                .filter(lock -> !lock.hasRoomFor(asked.maxHolders()))
                .findFirst()
                .or(() -> locks.stream().filter(lock -> lock.head() != null).findFirst())
                .orElse(locks.getFirst());
        return new Denied(
                reason,
                inTheWay.key,
                List.copyOf(inTheWay.holds()),
                inTheWay.roomAt(asked.maxHolders(), now),
                inTheWay.permits == null ? null : inTheWay.permits.budget().refusal());
    }

    /** Finds the waiters with this lease that stand in any of these lines, and returns all their places. */
    private List<PlaceInLine> placesOf(Acquisition asked, List<Lock> locks) {
        if (locks.stream().noneMatch(lock -> lock.mayHavePlaceOf(asked.lease()))) {
            return List.of();
        }
        List<PlaceInLine> all = copy.placesOf(List.of(asked.lease()));
        List<Long> ids = all.stream()
                .filter(place -> asked.keys().contains(place.key()))
                .map(PlaceInLine::waiterId)
                .toList();
        return all.stream().filter(place -> ids.contains(place.waiterId())).toList();
    }

    private void join(Acquisition asked, long ticket, long waiterId, long replica) {
        copy.join(asked.keys().stream()
                .map(key -> new PlaceInLine(
                        key, ticket, asked.lease(), asked.owner(), asked.maxHolders(), waiterId, replica))
                .toList());
    }

    private List<Hold> wholeGrant(Hold hold) {
        String lease = hold.lease();
        return hold.joint() && lease != null
                ? holdsOf(lease, handOffs.served(copy.keysOf(lease, hold.fence()))).stream()
                        .filter(part -> part.fence() == hold.fence())
                        .toList()
                : List.of(hold);
    }

    private static List<Hold> holdsOf(String lease, List<Lock> locks) {
        return locks.stream()
                .map(lock -> lock.heldBy(lease))
                .filter(Objects::nonNull)
                .toList();
    }
}
