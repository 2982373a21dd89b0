package io.sluice.queue;

/** An item and its {@code lockKey}. */
public record Keyed(long item, String key) {}
