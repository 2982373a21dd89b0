package io.sluice.lock;

/**
 * A batch item that waits for a key.
 *
 * @param item its id, which is above 0
 * @param ticket when it began to wait, from {@link io.sluice.store.Tx#nextNumber}
 */
public record WaitingItem(String key, String pool, long item, long ticket) {}
