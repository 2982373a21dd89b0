package io.sluice.lock;

import org.jspecify.annotations.Nullable;

/** A place in one key's line: a row of {@code lock_waiters}. */
record Place(
        String key, long ticket, String lease, @Nullable String owner, int maxHolders, long seat, long replica) {}
