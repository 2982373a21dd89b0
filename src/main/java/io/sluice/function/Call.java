package io.sluice.function;

import io.sluice.json.Json;
import org.jspecify.annotations.Nullable;

/**
 * One attempt at one item.
 *
 * @param attempt counts from 1
 * @param fence the fence of the item's {@code lockKey}, if it has one
 * @param idempotencyKey stays the same for as long as any attempt under it may have been applied
 */
public record Call(
        String batch,
        int index,
        int attempt,
        Json item,
        @Nullable Long fence,
        String idempotencyKey,
        Slot slot) {
    /** A call outside any pool. */
    public Call(String batch, int index, int attempt, Json item, @Nullable Long fence) {
        this(batch, index, attempt, item, fence, batch + "-" + index, Slot.UNGOVERNED);
    }

    public Call in(Slot other) {
        return new Call(batch, index, attempt, item, fence, idempotencyKey, other);
    }
}
