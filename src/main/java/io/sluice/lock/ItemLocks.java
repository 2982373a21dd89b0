package io.sluice.lock;

import io.sluice.store.Tx;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import org.springframework.stereotype.Component;

/** Locks that are taken and released inside another feature's store command, and so in the same commit. */
@Component
public final class ItemLocks {
    /** How long a key is kept for an item whose turn has come. A runner that hears no signals polls this often. */
    public static final Duration OFFER = Duration.ofSeconds(1);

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

    /**
     * Exclusive. It is granted if the key is kept for this item, or is free with nobody in line. A lease that holds the
     * key gets its fence again.
     */
    public Attempt tryAcquire(Tx tx, String key, long item, String lease, String owner, long expiresAt) {
        return locks.in(tx).items.acquire(key, item, PREFIX + lease, owner, expiresAt);
    }

    /** Gives each item its pool's place in its key's line, unless an earlier item has it. Returns those that got it. */
    public List<WaitingItem> join(Tx tx, Collection<WaitingItem> items) {
        return locks.in(tx).items.join(items);
    }

    /** Ends the lease, if it holds the key. The key stays taken until {@code notBefore}. */
    public void release(Tx tx, String key, String lease, long notBefore) {
        locks.in(tx).items.release(key, PREFIX + lease, notBefore);
    }
}
