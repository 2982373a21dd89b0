package io.sluice.client;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** A permit to take, from {@link SluiceClient#permit}. It is immutable, so one request can be kept and used many times. */
public final class PermitRequest {
    private final Leases leases;
    private final String pool;
    private final Map<String, Object> fields;
    private final Duration ttl;
    private final Duration wait;

    PermitRequest(Leases leases, String pool) {
        this(leases, pool, Map.of(), LeaseTerms.DEFAULT_TTL, Duration.ZERO);
    }

    private PermitRequest(Leases leases, String pool, Map<String, Object> fields, Duration ttl, Duration wait) {
        this.leases = leases;
        this.pool = pool;
        this.fields = fields;
        this.ttl = ttl;
        this.wait = wait;
    }

    /** How long the slot stays taken by a holder that has died; 30 s by default. It does not limit the call's length. */
    public PermitRequest ttl(Duration ttl) {
        return new PermitRequest(leases, pool, fields, Durations.notNegative("ttl", ttl), wait);
    }

    /** How long to wait for a slot and a tick of the rate; by default not at all. */
    public PermitRequest waitFor(Duration wait) {
        return new PermitRequest(leases, pool, fields, ttl, Durations.notNegative("waitFor", wait));
    }

    /** A label that others see. It gives no right. */
    public PermitRequest owner(String owner) {
        return new PermitRequest(leases, pool, Map.of("owner", owner), ttl, wait);
    }

    /**
     * Takes the permit. A customer is usually waiting, so an outage is sat out for no longer than the wait.
     *
     * @throws PoolFullException if it was not granted within the wait
     */
    public Permit acquire() {
        LeaseTerms terms = new LeaseTerms(
                toString(),
                Urls.pool(pool) + "/permits",
                null,
                fields,
                PoolFullException.CODE,
                ttl,
                ttl.dividedBy(4),
                LeaseTerms.newLease());
        return leases.keep(new Permit(
                leases,
                new Acquisition(leases, terms, wait, wait).withinTheWait().run()));
    }

    /** As {@link #acquire}, but empty if the permit was not granted within the wait. */
    public Optional<Permit> tryAcquire() {
        try {
            return Optional.of(acquire());
        } catch (PoolFullException e) {
            return Optional.empty();
        }
    }

    @Override
    public String toString() {
        return "a permit of the pool " + pool;
    }
}
