package io.sluice.lock;

import org.jspecify.annotations.Nullable;

/**
 * One holder of one key. Its components are the columns of {@code lock_holds}, and a new one goes last, since
 * {@link LockRows} reads them by position. Times are in microseconds on the store's clock.
 *
 * @param lease null once the lease has ended while the key stays taken
 * @param waiterId the waiter that was granted this, and that gives it back if its client has left. It becomes {@link
 *     #NO_WAITER} when another request shows that the client knows of the grant.
 * @param expiresAt when the lease ends. If it has ended, this is when the key is free.
 * @param keptUntil the key stays taken until then even if the lease ends, as {@code holdAtLeast} asks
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

    /** Without a {@code holdAtLeast} it is 0 rather than now, so that a release frees the key even if the clock is set back. */
    static long keptUntil(long holdAtLeast, long now) {
        return holdAtLeast == 0 ? 0 : now + holdAtLeast;
    }

    /** When it stops holding the key, unless it is renewed or released. */
    long takenUntil() {
        return Math.max(expiresAt, keptUntil);
    }

    Hold renewed(long newTtl, long now) {
        return with(lease, NO_WAITER, newTtl, Math.max(expiresAt, now + newTtl), keptUntil);
    }

    Hold keptAtLeast(long holdAtLeast, long now) {
        return with(lease, waiterId, ttl, expiresAt, Math.max(keptUntil, keptUntil(holdAtLeast, now)));
    }

    Hold acknowledged() {
        return with(lease, NO_WAITER, ttl, expiresAt, keptUntil);
    }

    /** It keeps its waiter, which must still give the key back if its client never heard of the grant. */
    Hold expiredButKept() {
        return with(null, waiterId, ttl, keptUntil, keptUntil);
    }

    Hold endedButKeptUntil(long time) {
        return with(null, NO_WAITER, ttl, time, time);
    }

    private Hold with(@Nullable String lease, long waiterId, long ttl, long expiresAt, long keptUntil) {
        return new Hold(key, fence, lease, owner, maxHolders, waiterId, ttl, acquiredAt, expiresAt, keptUntil, joint);
    }
}
