package io.sluice.lock;

/** The answer to {@link ItemLocks#tryAcquire}. */
public sealed interface ItemLockResult {
    record Acquired(long fence) implements ItemLockResult {}

    /**
     * Someone else has the key, or is in line for it.
     *
     * @param until when to try again, on the store's clock, unless {@link ItemWaits} is told sooner
     */
    record Held(long until) implements ItemLockResult {}
}
