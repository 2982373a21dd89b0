package io.sluice.function;

import org.jspecify.annotations.Nullable;

/**
 * One attempt at one item.
 *
 * @param attempt counts from 1
 * @param fence the fence of the item's {@code lockKey}, if it has one
 */
public record Call(
        String batch,
        int index,
        int attempt,
        Json item,
        @Nullable Long fence) {
    /** The same on every attempt and retry of this item. */
    public String idempotencyKey() {
        return batch + "-" + index;
    }
}
