package io.sluice.queue;

import io.sluice.json.Json;
import org.jspecify.annotations.Nullable;

/** An item to be stored, with its lock key already rendered and checked. */
public record NewItem(Json value, @Nullable String lockKey) {}
