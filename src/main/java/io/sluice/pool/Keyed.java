package io.sluice.pool;

/** An item and its {@code lockKey}. */
record Keyed(long item, String key) {}
