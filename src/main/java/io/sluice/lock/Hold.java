package io.sluice.lock;

import org.jspecify.annotations.Nullable;

/**
 * One holder of one key. Its components are the columns of {@code lock_holds}, and a new one goes last, since
 * {@link LockRows} reads them by position. Times are in microseconds on the store's clock.
 *
 * @param lease null once the lease has ended while the key stays taken
 * @param waiterId the waiter that was granted this, and that gives it back if its client has left. It becomes {@link
 *     #NO_WAITER} when another request shows that the client knows of the grant.
 * @param keptUntil the key stays taken until then even if it is released, as {@code holdAtLeast} asks
 * @param joint whether it was granted together with other keys, under one lease and fence
 */
record Hold(
        String key,
        long fence,
        @Nullable String lease,
        @Nullable String owner,
        int maxHolders,
        long waiterId,
        long ttl,
        long acquiredAt,
        long expiresAt,
        long keptUntil,
        boolean joint) {

    static final long NO_WAITER = 0;

    /** Whether it is no real hold, but keeps the key for the item that was first in line until its pool claims it. */
    boolean isOffer() {
        return waiterId < 0;
    }

    Hold renewed(long newTtl, long now) {
        return with(lease, NO_WAITER, newTtl, Math.max(expiresAt, now + newTtl));
    }

    Hold acknowledged() {
        return with(lease, NO_WAITER, ttl, expiresAt);
    }

    Hold endedButKeptUntil(long time) {
        return with(null, NO_WAITER, ttl, time);
    }

    private Hold with(@Nullable String lease, long waiterId, long ttl, long expiresAt) {
        return new Hold(key, fence, lease, owner, maxHolders, waiterId, ttl, acquiredAt, expiresAt, keptUntil, joint);
    }
}
