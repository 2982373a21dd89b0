package io.sluice.lock;

import io.sluice.lock.LockMetrics.Event;
import io.sluice.store.Store;
import io.sluice.web.AuditNotes;
import io.sluice.web.Caller;
import io.sluice.web.Problem;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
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
        List<Hold> renewed = change(
                caller,
                key,
                lease,
                Event.RENEW_LOST,
                (rules, holds) ->
                        key == null ? rules.renewAll(holds, ttl) : List.of(rules.renew(holds.getFirst(), ttl)));
        metrics.count(Event.RENEW_RENEWED);
        return renewed;
    }

    void release(Caller caller, @Nullable String key, String lease) {
        change(caller, key, lease, Event.RELEASE_LOST, (rules, holds) -> {
            rules.release(holds);
            return holds;
        });
        metrics.count(Event.RELEASE_RELEASED);
    }

    void force(Caller caller, String key, @Nullable Long fence) {
        caller.requireAdmin("A forced release");
        List<Hold> ended = store.writeUrgently(locks.command(List.of(key), rules -> rules.force(key, fence)));
        metrics.count(Event.RELEASE_FORCED);
        ended.forEach(hold ->
                AuditNotes.add("ended fence " + hold.fence() + (hold.owner() == null ? "" : " of " + hold.owner())));
    }

    /** Applies the change if the lease holds something, and nothing that the caller may not use. */
    private List<Hold> change(
            Caller caller,
            @Nullable String key,
            String lease,
            Event lost,
            BiFunction<LockRules, List<Hold>, List<Hold>> change) {
        List<Hold> holds = !Leases.isWellFormed(lease)
                ? List.of()
                : store.writeUrgently(locks.command(key == null ? List.of() : List.of(key), rules -> {
                    List<Hold> own = rules.holdsOf(lease, key);
                    boolean allowed = own.stream().allMatch(hold -> caller.mayUseLock(hold.key()));
                    return own.isEmpty() || !allowed ? own : change.apply(rules, own);
                }));
        if (holds.isEmpty()) {
            metrics.count(lost);
            throw new Problem(
                    HttpStatus.CONFLICT,
                    "lease-lost",
                    "That lease does not hold the lock: it has expired, was released or never held it."
                            + " Stop the work that it guarded, and acquire again with a new lease.");
        }
        holds.forEach(hold -> caller.requireLock(hold.key()));
        return holds;
    }
}
