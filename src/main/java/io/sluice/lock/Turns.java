package io.sluice.lock;

import io.sluice.lock.Outcome.Granted;
import io.sluice.store.Micros;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Whose turn it is, at one instant: expiry, grants and hand-offs, and a record of them for after the commit.
 *
 * <p>A waiter is granted when it is first in the line of each of its keys and all have room. Tickets order all lines
 * alike and a waiter holds nothing, so the oldest waiter waits for holders only and there is no deadlock. Only the
 * replica that has a waiter's connection grants to it; the others tell it when to look ({@link #calls}).
 *
 * <p>A batch item stands in the same line, but can take its key only when its pool claims it. So when its turn comes
 * the key is kept for it for a moment, by a hold called an offer, and then goes to the next in line.
 */
final class Turns {
    private static final long NEVER = Long.MAX_VALUE;
    private static final long OFFER = Micros.of(ItemLocks.OFFER);

    private final WorkingCopy copy;
    private final Context context;
    private final long now;
    private final Set<Lock> used = new LinkedHashSet<>();
    private final Map<Long, Granted> handOffs = new HashMap<>();
    private final List<Long> takenOver = new ArrayList<>();
    private final Deque<Hold> missedOffers = new ArrayDeque<>();
    private final List<Hold> expired = new ArrayList<>();
    private final List<Hold> released = new ArrayList<>();

    /** What the rules need of the replica that they run on. */
    interface Context {
        /** Above all earlier ones. */
        long nextNumber();

        /** What the seat asks for, if it is on this replica and still wants it. */
        @Nullable
        Ask askOf(long seat);

        ItemWaits items();
    }

    /** A seat should look at its keys at that time. */
    record Call(long seat, long at) {}

    Turns(WorkingCopy copy, Context context, long now) {
        this.copy = copy;
        this.context = context;
        this.now = now;
    }

    /** Expiry is judged here, when a key is first used. */
    Lock lock(String key) {
        Lock lock = copy.get(key);
        if (used.add(lock)) {
            for (Hold hold : List.copyOf(lock.holds())) {
                if (hold.expiresAt() <= now) {
                    lock.remove(hold);
                    if (hold.isOffer()) {
                        missedOffers.add(hold);
                    } else if (hold.lease() != null) {
                        expired.add(hold);
                    }
                }
            }
        }
        return lock;
    }

    List<Lock> locks(Collection<String> keys) {
        copy.announce(keys);
        List<Lock> locks = new ArrayList<>(keys.size());
        keys.forEach(key -> locks.add(lock(key)));
        return locks;
    }

    /** Drops what has expired of those keys and serves their lines. */
    List<Lock> served(Collection<String> keys) {
        List<Lock> locks = locks(keys);
        serve(locks);
        return locks;
    }

    void serve(List<Lock> locks) {
        Deque<Lock> toServe = new ArrayDeque<>(locks);
        while (!toServe.isEmpty()) {
            Lock lock = toServe.remove();
            Place head = lock.head();
            if (head != null) {
                toServe.addAll(head.isItem() ? serveItem(head, lock) : serveRequest(head));
            }
        }
        while (!missedOffers.isEmpty()) {
            context.items().missed(Place.itemIn(missedOffers.remove().seat()));
        }
    }

    /** Returns the locks whose lines may have moved. */
    private List<Lock> serveRequest(Place head) {
        Ask ask = context.askOf(head.seat());
        if (ask == null) {
            return List.of();
        }
        int usedBefore = used.size();
        List<Lock> wanted = locks(ask.keys());
        if (turnAt(head, wanted) <= now) {
            copy.leave(head.seat(), head.lease(), wanted);
            handOffs.put(head.seat(), grant(ask, head.seat(), wanted));
            return wanted;
        }
        // A key that is used for the first time may have lost a holder to expiry just now.
        return used.size() > usedBefore ? wanted : List.of();
    }

    /** Returns the lock if its line has moved. */
    private List<Lock> serveItem(Place head, Lock lock) {
        WaitingItem item = head.asItem();
        boolean free = lock.holds().isEmpty();
        // Behind an exclusive holder it keeps nobody waiting, so there is no need to ask yet whether it can start.
        WaitingItem able = free || isShared(lock) ? context.items().firstThatMayStart(item) : item;
        if (!item.equals(able)) {
            copy.leave(head.seat(), head.lease(), List.of(lock));
            if (able != null) {
                copy.join(List.of(Place.of(able)));
            }
            return List.of(lock);
        } else if (free) {
            copy.leave(head.seat(), head.lease(), List.of(lock));
            String owner = context.items().offered(item.item());
            lock.put(Hold.ofItem(lock.key, context.nextNumber(), head.lease(), owner, head.seat(), now, now + OFFER));
            return List.of(lock);
        } else if (lock.hasMoved()) {
            context.items().wakeAt(item.item(), lock.roomAt(Mode.ALONE, now));
        }
        return List.of();
    }

    private static boolean isShared(Lock lock) {
        return lock.holds().stream().anyMatch(hold -> hold.maxHolders() != Mode.ALONE);
    }

    private long turnAt(Place waiter, List<Lock> wanted) {
        long at = now;
        for (Lock lock : wanted) {
            Place head = lock.head();
            boolean first = head != null && head.seat() == waiter.seat();
            at = Math.max(at, first ? lock.roomAt(waiter.maxHolders(), now) : NEVER);
        }
        return at;
    }

    Granted grant(Ask ask, long seat, List<Lock> locks) {
        long fence = context.nextNumber();
        List<Hold> holds = new ArrayList<>(locks.size());
        for (Lock lock : locks) {
            Hold hold = new Hold(
                    lock.key,
                    fence,
                    ask.lease(),
                    ask.owner(),
                    ask.maxHolders(),
                    seat,
                    ask.ttl(),
                    now,
                    now + ask.ttl(),
                    now + ask.holdAtLeast(),
                    locks.size() > 1);
            lock.put(hold);
            holds.add(hold);
        }
        return new Granted(holds);
    }

    void end(Hold hold, long keptUntil) {
        if (hold.isOffer()) {
            missedOffers.add(hold);
        } else if (hold.lease() != null) {
            released.add(hold);
        }
        if (keptUntil > now) {
            copy.get(hold.key()).put(hold.restingUntil(keptUntil));
        } else {
            copy.get(hold.key()).remove(hold);
        }
    }

    /** Has a seat whose place was taken over find that out. */
    void dismiss(long seat) {
        takenOver.add(seat);
    }

    /** When the heads of the lines that were touched should look. Another replica's is told only what is new. */
    List<Call> calls() {
        List<Call> calls = new ArrayList<>();
        takenOver.forEach(seat -> calls.add(new Call(seat, now)));
        for (Lock lock : List.copyOf(used)) {
            Place head = lock.head();
            if (head != null && head.isItem()) {
                callBehindItem(lock, calls);
            } else if (head != null) {
                Ask ask = context.askOf(head.seat());
                if (ask != null) {
                    calls.add(new Call(head.seat(), turnAt(head, locks(ask.keys()))));
                } else if (lock.hasMoved()) {
                    calls.add(new Call(head.seat(), lock.roomAt(head.maxHolders(), now)));
                }
            }
        }
        return calls;
    }

    /** The item's pool may never look, so the first request behind it does, and moves the line on. */
    private void callBehindItem(Lock lock, List<Call> calls) {
        Place request = lock.firstRequest();
        if (request != null && (lock.hasMoved() || context.askOf(request.seat()) != null)) {
            long free = lock.roomAt(Mode.ALONE, now);
            calls.add(new Call(request.seat(), isShared(lock) ? Math.min(free, now + OFFER) : free));
        }
    }

    /** As {@link #calls}, for a look at those keys that grants nothing. */
    List<Call> callsFor(Collection<String> keys) {
        locks(keys);
        return calls();
    }

    /** By seat. */
    Map<Long, Granted> handOffs() {
        return handOffs;
    }

    List<Hold> expired() {
        return expired;
    }

    List<Hold> released() {
        return released;
    }
}
