package io.sluice.lock;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A checked request for keys. Times are in microseconds.
 *
 * @param mayBeRepeat whether the caller chose the lease, and so could have sent it before
 * @param maxHolders {@link Mode#ALONE} for an exclusive request
 */
record Ask(
        List<String> keys,
        String lease,
        boolean mayBeRepeat,
        @Nullable String owner,
        int maxHolders,
        long ttl,
        long holdAtLeast) {}
