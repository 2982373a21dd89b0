package io.sluice.lock;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.sluice.common.AuditNotes;
import io.sluice.common.Caller;
import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;
import io.sluice.lock.LockMetrics.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Acquires without waiting, renews and releases. A null key means all the keys of the lease. */
@Service
record LockService(LockStore locks, LockMetrics metrics) {
    AcquireResult acquire(Acquisition asked) {
        return write(toAcquire(asked));
    }

    List<Hold> renew(Caller caller, @Nullable String key, String lease, LockRequest.Renewal asked) {
        return write(toRenew(caller, key, lease, asked));
    }

    void release(Caller caller, @Nullable String key, String lease) {
        write(toRelease(caller, key, lease));
    }

    LockChange<AcquireResult> toAcquire(Acquisition asked) {
        return new LockChange<>(asked.keys(), rules -> {
            AcquireResult result = rules.acquire(asked);
            return () -> result;
        });
    }

    LockChange<List<Hold>> toRenew(Caller caller, @Nullable String key, String lease, LockRequest.Renewal asked) {
        Long ttl = asked.checkedTtl();
        long holdAtLeast = asked.checkedHoldAtLeast();
        requireLease(Leases.isWellFormed(lease), Event.RENEW_LOST);
        return changeIfAllowed(
                        caller,
                        key,
                        lease,
                        rules -> rules.holdsToRenew(lease, key),
                        (rules, own) -> rules.renew(own, ttl, holdAtLeast))
                .map(renewed -> {
                    requireLease(!renewed.isEmpty(), Event.RENEW_LOST);
                    metrics.count(Event.RENEW_RENEWED);
                    return renewed.stream()
                            .filter(hold -> key == null || hold.key().equals(key))
                            .toList();
                });
    }

    LockChange<List<Hold>> toRelease(Caller caller, @Nullable String key, String lease) {
        requireLease(Leases.isWellFormed(lease), Event.RELEASE_LOST);
        return changeIfAllowed(caller, key, lease, rules -> rules.holdsOf(lease, key), LockRules::release)
                .map(released -> {
                    requireLease(!released.isEmpty(), Event.RELEASE_LOST);
                    metrics.count(Event.RELEASE_RELEASED);
                    return released;
                });
    }

    /** Makes the changes in their order, in one command, and returns what gives the answer of each. */
    <T> List<Supplier<T>> writeAll(List<LockChange<T>> changes) {
        List<String> keys = new ArrayList<>(changes.size());
        changes.forEach(change -> keys.addAll(change.keys()));
        List<String> leases = new ArrayList<>();
        changes.forEach(change -> leases.addAll(change.leases()));
        return locks.write(keys, leases, rules -> {
            List<Supplier<T>> answers = new ArrayList<>(changes.size());
            changes.forEach(change -> answers.add(change.rule().apply(rules)));
            return answers;
        });
    }

    private <T> T write(LockChange<T> change) {
        return locks.write(change.keys(), change.leases(), change.rule()).get();
    }

    /** It is no error if there is nothing to end, so that a force whose answer was lost can be repeated. */
    void force(Caller caller, String key, @Nullable Long fence) {
        caller.requireAdmin("A forced release");
        List<Hold> ended =
                write(changeIfAllowed(caller, key, null, rules -> rules.holdsToForce(key, fence), LockRules::force));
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

    /** Applies the change to the selected holds. If the caller may not use one of their keys, it changes none. */
    private static LockChange<List<Hold>> changeIfAllowed(
            Caller caller,
            @Nullable String key,
            @Nullable String lease,
            Function<LockRules, List<Hold>> select,
            BiFunction<LockRules, List<Hold>, List<Hold>> change) {
        List<String> wholeLeases = key == null && lease != null ? List.of(lease) : List.of();
        return new LockChange<>(key == null ? List.of() : List.of(key), wholeLeases, rules -> {
            List<Hold> selected = select.apply(rules);
            for (Hold hold : selected) {
                if (!caller.mayUseLock(hold.key())) {
                    return () -> {
                        throw notAllowed(caller);
                    };
                }
            }
            List<Hold> changed = change.apply(rules, selected);
            return () -> changed;
        });
    }

    private static Problem notAllowed(Caller caller) {
        return Problem.forbidden("That lease holds a key that this token may not use, so nothing was changed."
                + " This token may use only keys that begin with one of " + caller.lockPrefixes() + ".");
    }

    private void requireLease(boolean holds, Event lost) {
        if (!holds) {
            metrics.count(lost);
            throw new Problem(
                    ErrorCode.LEASE_LOST,
                    "That lease does not hold the lock: it has expired, was released or never held it."
                            + " Stop the work that it guarded, and acquire again with a new lease.");
        }
    }
}
