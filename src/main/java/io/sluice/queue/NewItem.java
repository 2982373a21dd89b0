package io.sluice.queue;

import io.sluice.json.Json;
import org.jspecify.annotations.Nullable;

/**
 * An item to be stored, with its lock key already rendered and checked.
 *
 * @param replaces the id of the item that it was exported from
 */
public record NewItem(
        Json value, @Nullable String lockKey, @Nullable Long replaces) {
    public NewItem(Json value, @Nullable String lockKey) {
        this(value, lockKey, null);
    }
}
