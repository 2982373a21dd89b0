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
        boolean joint,
        boolean watched) {

    static final long NO_SEAT = 0;

    Hold renewed(long newTtl, long now) {
        return with(lease, NO_SEAT, newTtl, Math.max(expiresAt, now + newTtl), watched);
    }

    Hold acknowledged() {
        return with(lease, NO_SEAT, ttl, expiresAt, watched);
    }

    /** The lease is over, but the key stays taken. */
    Hold restingUntil(long time) {
        return with(null, NO_SEAT, ttl, time, watched);
    }

    Hold asWatched() {
        return with(lease, seat, ttl, expiresAt, true);
    }

    private Hold with(@Nullable String lease, long seat, long ttl, long expiresAt, boolean watched) {
        return new Hold(
                key, fence, lease, owner, maxHolders, seat, ttl, acquiredAt, expiresAt, keptUntil, joint, watched);
    }
}
