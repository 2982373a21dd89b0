package io.sluice.lock;

import org.jspecify.annotations.Nullable;

/** One holder of one key: a row of {@code lock_holds}, where the fields are explained. */
record Hold(
        String key,
        long fence,
        @Nullable String lease,
        @Nullable String owner,
        int maxHolders,
        long seat,
        long ttl,
        long acquiredAt,
        long expiresAt,
        long keptUntil,
        boolean joint) {

    static final long NO_SEAT = 0;

    static Hold ofItem(String key, long fence, String lease, String owner, long seat, long now, long expiresAt) {
        return new Hold(key, fence, lease, owner, Mode.ALONE, seat, expiresAt - now, now, expiresAt, now, false);
    }

    /** Whether it only keeps the key for an item whose turn has come, until its pool claims the item. */
    boolean isOffer() {
        return seat < 0;
    }

    Hold renewed(long newTtl, long now) {
        return with(lease, NO_SEAT, newTtl, Math.max(expiresAt, now + newTtl));
    }

    Hold acknowledged() {
        return with(lease, NO_SEAT, ttl, expiresAt);
    }

    /** The lease is over, but the key stays taken. */
    Hold restingUntil(long time) {
        return with(null, NO_SEAT, ttl, time);
    }

    private Hold with(@Nullable String lease, long seat, long ttl, long expiresAt) {
        return new Hold(key, fence, lease, owner, maxHolders, seat, ttl, acquiredAt, expiresAt, keptUntil, joint);
    }
}
