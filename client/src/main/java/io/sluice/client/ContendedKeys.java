package io.sluice.client;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;

/** Remembers which keys were lately found taken. It keeps only their hashes, so it may mistake another key for one. */
final class ContendedKeys {
    private static final int PLACES = 1_024;
    private static final long MEMORY = TimeUnit.SECONDS.toNanos(10);

    private final long origin = System.nanoTime();
    private final AtomicLongArray forgetAt = new AtomicLongArray(PLACES);

    void add(String key) {
        forgetAt.set(placeOf(key), now() + MEMORY);
    }

    boolean mayContain(String key) {
        return now() < forgetAt.get(placeOf(key));
    }

    private long now() {
        return System.nanoTime() - origin;
    }

    private static int placeOf(String key) {
        return Math.floorMod(key.hashCode(), PLACES);
    }
}
