package io.sluice.lock;

import io.sluice.lock.Outcome.Granted;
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
 */
final class Turns {
    private static final long NEVER = Long.MAX_VALUE;

    private final WorkingCopy copy;
    private final Context context;
    private final long now;
    private final Set<Lock> used = new LinkedHashSet<>();
    private final Map<Long, Granted> handOffs = new HashMap<>();
    private final List<Long> takenOver = new ArrayList<>();
    private final List<Hold> expired = new ArrayList<>();
    private final List<Hold> released = new ArrayList<>();

    /** What the rules need of the replica that they run on. */
    interface Context {
        /** Above all earlier ones. */
        long nextNumber();

        /** What the seat asks for, if it is on this replica and still wants it. */
        @Nullable
        Ask askOf(long seat);

        /** See {@link LockWatcher}. */
        void freed(String key);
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
                    if (hold.lease() != null) {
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
            if (lock.noticeFreed()) {
                context.freed(lock.key);
            }
            Place head = lock.head();
            Ask ask = head == null ? null : context.askOf(head.seat());
            if (head != null && ask != null) {
                List<Lock> wanted = locks(ask.keys());
                if (turnAt(head, wanted) <= now) {
                    copy.leave(head.seat(), head.lease(), wanted);
                    handOffs.put(head.seat(), grant(ask, head.seat(), wanted));
                    toServe.addAll(wanted);
                }
            }
        }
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
                    locks.size() > 1,
                    lock.isWatched());
            lock.put(hold);
            holds.add(hold);
        }
        return new Granted(holds);
    }

    void end(Hold hold, long keptUntil) {
        if (hold.lease() != null) {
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
            if (head != null) {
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
