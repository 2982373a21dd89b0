package io.sluice.lock;

/** What came of an item's try for its lock. */
public sealed interface Attempt {
    record Granted(long fence) implements Attempt {}

    /**
     * Someone else has the key, or is in line for it.
     *
     * @param until when to try again, on the store's clock, unless {@link ItemWaits} is told sooner
     */
    record Held(long until) implements Attempt {}
}
