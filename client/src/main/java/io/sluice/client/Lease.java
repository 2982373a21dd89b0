package io.sluice.client;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A lock that is held. Close it to release the lock. */
public final class Lease extends Hold {
    private final List<String> keys;

    Lease(Leases leases, Grant grant, List<String> keys) {
        super(leases, grant);
        this.keys = keys;
    }

    /** Larger than every earlier fence of its keys. A resource that checks it can turn away a holder that was frozen. */
    public long fence() {
        return grant.fence();
    }

    public List<String> keys() {
        return keys;
    }

    /** Keeps the key taken for this long from now, even if it is released sooner. Returns false if the lease is lost. */
    public boolean holdAtLeast(Duration time) {
        Map<String, Object> change = Map.of("holdAtLeast", Durations.notNegative("holdAtLeast", time));
        if (check()) {
            Transport transport = leases.transport;
            Tries tries = new Tries(transport, Request.Effect.HARMLESS, null, transport.retryFor);
            renewed(leases.renew(grant.terms(), change, tries));
        }
        return isHeld();
    }

    /** Runs the work on this thread, and releases the lock. */
    <T extends @Nullable Object, E extends Exception> T guard(LockRequest.Computation<T, E> work) throws E {
        interruptOnLoss();
        T result;
        try {
            requireHeld();
            result = work.apply(this);
        } catch (Throwable failure) {
            if (!release() && failure instanceof Exception) {
                throw loss(failure);
            }
            throw failure;
        }
        if (!release()) {
            throw loss(null);
        }
        return result;
    }
}
