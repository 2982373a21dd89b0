package io.sluice.function;

/** A running call's place under its pool's limit, through which the call can consult the pool. */
public interface Slot {
    /** For a call outside any pool, such as a callback. It never waits or refuses. */
    Slot UNGOVERNED = new Slot() {};

    /**
     * Whether the call may still be sent. Ask just before the first byte: while a call waits for a token, DNS or TLS,
     * its batch may be paused, or calls may bunch up beyond the pool's rate. This may wait a moment for that rate.
     */
    default boolean maySend() throws InterruptedException {
        return true;
    }

    /** Waits until the heap has room for an answer of that size. The wait does not count towards the timeout. */
    default void awaitRoom(int bytes) throws InterruptedException {}
}
