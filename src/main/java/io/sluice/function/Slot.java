package io.sluice.function;

/** What a call asks of its pool while it is under way. */
public interface Slot {
    /** For a call that no pool governs. */
    Slot UNGOVERNED = new Slot() {};

    /**
     * Asked just before the first byte, since a token, DNS or TLS can take long enough for a pause to arrive or for
     * calls to bunch up. It may wait a moment for the rate. If it returns false, nothing may be sent.
     */
    default boolean maySend() throws InterruptedException {
        return true;
    }

    /** Waits until the heap has room for an answer of that size. The wait does not count towards the timeout. */
    default void awaitRoom(int bytes) throws InterruptedException {}
}
