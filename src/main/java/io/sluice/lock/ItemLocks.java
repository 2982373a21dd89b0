package io.sluice.lock;

import io.sluice.store.Tx;
import java.util.Collection;
import org.springframework.stereotype.Component;

/** Locks that are taken and released inside another feature's store command, and so in the same commit. */
@Component
public final class ItemLocks {
    /** No caller's lease has a colon, so none can renew or release an item's. */
    private static final String PREFIX = "item:";

    private final LockStore locks;

    ItemLocks(LockStore locks) {
        this.locks = locks;
    }

    /** Names keys that are about to be used. The next use of any key loads them all in one query. */
    public void announce(Tx tx, Collection<String> keys) {
        locks.in(tx).announce(keys);
    }

    /** Exclusive. It never waits, and never overtakes a waiter. A lease that holds the key gets its fence again. */
    public Attempt tryAcquire(Tx tx, String key, String lease, String owner, long expiresAt) {
        return locks.in(tx).acquireForItem(key, PREFIX + lease, owner, expiresAt);
    }

    /** Ends the lease, if it holds the key. The key stays taken until {@code notBefore}. */
    public void release(Tx tx, String key, String lease, long notBefore) {
        locks.in(tx).releaseForItem(key, PREFIX + lease, notBefore);
    }
}
