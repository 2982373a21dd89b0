package io.sluice.lock;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.sluice.common.AuditNotes;
import io.sluice.common.Caller;
import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;
import io.sluice.lock.LockMetrics.Event;
import io.sluice.store.Store;
import java.util.List;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** What callers do to locks, waiting aside: that is the {@link WaitingRoom}'s. A null key means all of the lease's. */
@Service
final class LockService {
    private final Store store;
    private final LockStore locks;
    private final LockMetrics metrics;

    LockService(Store store, LockStore locks, LockMetrics metrics) {
        this.store = store;
        this.locks = locks;
        this.metrics = metrics;
    }

    Outcome acquire(Ask ask) {
        return store.write(locks.command(ask.keys(), rules -> rules.acquire(ask)));
    }

    List<Hold> renew(Caller caller, @Nullable String key, String lease, @Nullable Long ttl) {
        List<Hold> renewed = Leases.isWellFormed(lease)
                ? change(caller, key, rules -> rules.reachOfRenewal(lease, key), (rules, own) -> rules.renew(own, ttl))
                : List.of();
        requireLease(renewed, Event.RENEW_LOST);
        metrics.count(Event.RENEW_RENEWED);
        return key == null
                ? renewed
                : renewed.stream().filter(hold -> hold.key().equals(key)).toList();
    }

    void release(Caller caller, @Nullable String key, String lease) {
        List<Hold> released = Leases.isWellFormed(lease)
                ? change(caller, key, rules -> rules.holdsOf(lease, key), LockRules::release)
                : List.of();
        requireLease(released, Event.RELEASE_LOST);
        metrics.count(Event.RELEASE_RELEASED);
    }

    /** It is no error if there is nothing to end, so that a force whose answer was lost can be repeated. */
    void force(Caller caller, String key, @Nullable Long fence) {
        caller.requireAdmin("A forced release");
        List<Hold> ended = change(caller, key, rules -> rules.reachOfForce(key, fence), LockRules::force);
        if (ended.isEmpty()) {
            AuditNotes.add("ended nothing");
            return;
        }
        metrics.count(Event.RELEASE_FORCED);
        ended.stream()
                .collect(groupingBy(Hold::fence, TreeMap::new, toList()))
                .values()
                .forEach(grant -> AuditNotes.add("ended " + describe(grant)));
    }

    private static String describe(List<Hold> grant) {
        Hold first = grant.getFirst();
        return "fence " + first.fence() + (first.owner() == null ? "" : " of " + first.owner()) + " on "
                + grant.stream().map(Hold::key).toList();
    }

    /** Applies the change to the holds that it reaches. If the caller may not use one of them, it changes none. */
    private List<Hold> change(
            Caller caller,
            @Nullable String key,
            Function<LockRules, List<Hold>> reach,
            BiFunction<LockRules, List<Hold>, List<Hold>> change) {
        List<Hold> holds = store.write(locks.command(key == null ? List.of() : List.of(key), rules -> {
            List<Hold> reached = reach.apply(rules);
            boolean allowed = reached.stream().allMatch(hold -> caller.mayUseLock(hold.key()));
            return allowed ? change.apply(rules, reached) : reached;
        }));
        // Thrown inside the command, the refusal would roll back its whole group.
        if (!holds.stream().allMatch(hold -> caller.mayUseLock(hold.key()))) {
            throw Problem.forbidden("That lease holds a key that this token may not use, so nothing was changed."
                    + " This token may use only keys that begin with one of " + caller.lockPrefixes() + ".");
        }
        return holds;
    }

    private void requireLease(List<Hold> holds, Event lost) {
        if (holds.isEmpty()) {
            metrics.count(lost);
            throw new Problem(
                    ErrorCode.LEASE_LOST,
                    "That lease does not hold the lock: it has expired, was released or never held it."
                            + " Stop the work that it guarded, and acquire again with a new lease.");
        }
    }
}
