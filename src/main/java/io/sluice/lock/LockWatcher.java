package io.sluice.lock;

import io.sluice.store.Tx;

/** A bean that waits for keys that {@link ItemLocks} held or was refused. */
public interface LockWatcher {
    /**
     * The key is free, with nobody in line. Called during a command, soon after an expiry too, and at times for a key
     * that no item wants. It must not take or release locks.
     */
    void freed(Tx tx, String key);
}
