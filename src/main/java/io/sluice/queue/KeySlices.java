package io.sluice.queue;

import io.sluice.common.Problem;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Cuts an upload's sorted keys into slices of whole buckets. Hashes spread evenly, so what one slice cost is a good
 * guide to the next.
 */
final class KeySlices {
    /** A small batch's keys all fit in the first slice. */
    private static final int FIRST_SLICE = 128;

    private static final int LARGEST_SLICE = 20_000;
    private static final int LARGE_COST = 3_000;
    private static final int SMALL_COST = 600;

    private final Iterator<NewKey> sorted;
    private @Nullable NewKey ahead;
    private int size = FIRST_SLICE;

    KeySlices(Iterator<NewKey> sorted) {
        this.sorted = sorted;
        ahead = sorted.hasNext() ? sorted.next() : null;
    }

    boolean hasNext() {
        return ahead != null;
    }

    List<NewKey> next() {
        List<NewKey> slice = new ArrayList<>();
        while (ahead != null
                && (slice.size() < size || ahead.bucket() == slice.getLast().bucket())) {
            if (slice.size() == 2 * LARGEST_SLICE) {
                throw crowded(slice);
            }
            slice.add(ahead);
            ahead = sorted.hasNext() ? sorted.next() : null;
        }
        return slice;
    }

    /** Only one key over and over, or keys that were chosen for their hashes, can fill a bucket so. */
    private static Problem crowded(List<NewKey> slice) {
        Duplicate repeated = Duplicate.firstRepeatedKey(slice);
        return repeated != null
                ? repeated
                : Problem.badRequest("Too many of these keys have nearly the same hash. Split the batch.");
    }

    /** Sizes the next slice by what the last one cost. It is smaller while other writes are waiting. */
    void adapt(List<NewKey> last, int cost, boolean storeInDemand) {
        long fitting = (long) last.size() * (storeInDemand ? SMALL_COST : LARGE_COST) / Math.max(cost, 1);
        size = Math.clamp(fitting, 1, Math.min(LARGEST_SLICE, 2 * Math.max(size, last.size())));
    }
}
