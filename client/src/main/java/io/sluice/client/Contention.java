package io.sluice.client;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;

/** Remembers which keys were lately found taken. Keys share its places, so it may name one that was not. */
final class Contention {
    private static final int PLACES = 1_024;
    private static final long MEMORY = TimeUnit.SECONDS.toNanos(10);

    private final long origin = System.nanoTime();
    private final AtomicLongArray forgetAt = new AtomicLongArray(PLACES);

    void note(String key) {
        forgetAt.set(placeOf(key), now() + MEMORY);
    }

    boolean isLikely(String key) {
        return now() < forgetAt.get(placeOf(key));
    }

    private long now() {
        return System.nanoTime() - origin;
    }

    private static int placeOf(String key) {
        return Math.floorMod(key.hashCode(), PLACES);
    }
}
