package io.sluice.client;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A lock to take, from {@link SluiceClient#lock}. It is immutable, so one request can be kept and used many times. */
public final class LockRequest {
    private final Leases leases;
    private final List<String> keys;
    private final Map<String, Object> fields;
    private final Duration ttl;
    private final Duration wait;
    private final @Nullable Duration timeToStop;

    /** Work under a lock. */
    public interface Work<E extends Exception> {
        void run(Lease lease) throws E;
    }

    /** Work under a lock that has a result. */
    public interface Computation<T extends @Nullable Object, E extends Exception> {
        T apply(Lease lease) throws E;
    }

    LockRequest(Leases leases, List<String> keys) {
        this(leases, keys, Map.of(), LeaseTerms.DEFAULT_TTL, Duration.ZERO, null);
    }

    private LockRequest(
            Leases leases,
            List<String> keys,
            Map<String, Object> fields,
            Duration ttl,
            Duration wait,
            @Nullable Duration timeToStop) {
        this.leases = leases;
        this.keys = keys;
        this.fields = fields;
        this.ttl = ttl;
        this.wait = wait;
        this.timeToStop = timeToStop;
    }

    /** How long the lock outlasts a holder that has died; 30 s by default. It does not limit the work's length. */
    public LockRequest ttl(Duration ttl) {
        return new LockRequest(leases, keys, fields, Durations.notNegative("ttl", ttl), wait, timeToStop);
    }

    /** How long to stand in line, which may be any time; by default not at all. */
    public LockRequest waitFor(Duration wait) {
        return new LockRequest(leases, keys, fields, ttl, Durations.notNegative("waitFor", wait), timeToStop);
    }

    /** How long before its deadline a lease that cannot be renewed counts as lost: a quarter of the TTL by default. */
    public LockRequest timeToStop(Duration time) {
        return new LockRequest(leases, keys, fields, ttl, wait, Durations.notNegative("timeToStop", time));
    }

    /** A label that others see. It gives no right. */
    public LockRequest owner(String owner) {
        return with("owner", owner);
    }

    /** Holds the key together with other shared holders. */
    public LockRequest shared() {
        return with("mode", "shared");
    }

    /** Shared, with at most this many holders: a semaphore. */
    public LockRequest maxHolders(int holders) {
        return shared().with("maxHolders", holders);
    }

    /** Keeps the key taken for this long from the grant, even if it is released sooner. */
    public LockRequest holdAtLeast(Duration time) {
        return with("holdAtLeast", Durations.notNegative("holdAtLeast", time));
    }

    /**
     * Takes the lock.
     *
     * @throws LockHeldException if it was not granted within the wait
     */
    public Lease acquire() {
        return leases.keep(new Lease(leases, leases.acquire(terms(), wait), keys));
    }

    /** As {@link #acquire}, but empty if the lock was not granted within the wait. */
    public Optional<Lease> tryAcquire() {
        try {
            return Optional.of(acquire());
        } catch (LockHeldException e) {
            return Optional.empty();
        }
    }

    /**
     * Takes the lock, runs the work on this thread, and releases the lock. If the lease is lost, the work is interrupted
     * while it still has the {@link #timeToStop}.
     *
     * @throws LeaseLostException if the lease was lost, however the work ended
     */
    public <E extends Exception> void withLock(Work<E> work) throws E {
        this.<Boolean, E>callWithLock(lease -> {
            work.run(lease);
            return true;
        });
    }

    /** As {@link #withLock}, for work that has a result. */
    public <T extends @Nullable Object, E extends Exception> T callWithLock(Computation<T, E> work) throws E {
        return acquire().guard(work);
    }

    /**
     * Stands for election, on a thread of its own, until the result is closed. Each time that this candidate is elected,
     * the work runs as in {@link #withLock}. When it ends, the candidate steps down and joins the line again.
     */
    public Campaign lead(Work<?> work) {
        return new Campaign(leases, waitFor(Durations.FOREVER), terms().subject(), work);
    }

    LeaseTerms terms() {
        Duration toStop = timeToStop == null ? ttl.dividedBy(4) : timeToStop;
        if (toStop.compareTo(ttl.dividedBy(2)) > 0) {
            throw new IllegalArgumentException("timeToStop must be at most half of the ttl, to leave time to renew.");
        }
        boolean one = keys.size() == 1;
        return new LeaseTerms(
                one ? "the lock " + keys.get(0) : "the locks " + keys,
                one ? Urls.lock(keys.get(0)) : "/locks",
                one ? keys.get(0) : null,
                one ? fields : with("keys", keys).fields,
                "lock-held",
                ttl,
                toStop,
                LeaseTerms.newLease());
    }

    private LockRequest with(String field, Object value) {
        Map<String, Object> more = new HashMap<>(fields);
        more.put(field, Objects.requireNonNull(value, field));
        return new LockRequest(leases, keys, more, ttl, wait, timeToStop);
    }
}
