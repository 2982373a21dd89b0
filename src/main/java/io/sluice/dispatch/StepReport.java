package io.sluice.dispatch;

import io.sluice.queue.BatchRow;
import io.sluice.queue.Moment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a {@linkplain Steps step} tells its runner. Times are on the runner's clock.
 *
 * @param budget null if this replica does not run the pool, or it has been deleted
 * @param holdsAllClaims whether no other replica has a claim in the pool
 * @param toProbe a backend that someone may have mended
 * @param cancelled the cancelled batches that still have calls; filled in only when the version has changed
 */
record StepReport(
        long version,
        long backoffResets,
        Map<Long, BatchRow.Cancel> cancelled,
        @Nullable Budget budget,
        List<Job> jobs,
        boolean holdsAllClaims,
        @Nullable String toProbe,
        long nextStep) {

    static StepReport notTheRunner(long version, long backoffResets, Map<Long, BatchRow.Cancel> cancelled) {
        return new StepReport(version, backoffResets, cancelled, null, List.of(), false, null, Moment.NEVER);
    }

    /**
     * The budget to start calls within.
     *
     * @param pacedUntil when the last call of any runner started, or the last permit was granted, at the latest
     * @param manyBackends whether the pool serves many backends, so that none may have all the slots
     * @param validUntil until when calls may be sent under it without another step
     * @param permitTick the last one that a permit took; null unless permits share the rate
     */
    record Budget(
            int limit,
            long interval,
            long pacedUntil,
            Taken taken,
            boolean manyBackends,
            long validUntil,
            @Nullable Long permitTick) {
        /** The {@code validUntil} in a closed window, and while a permit waits for its tick. */
        static final long NO_SENDING = Long.MIN_VALUE;

        boolean allowsSending() {
            return validUntil != NO_SENDING;
        }

        boolean sharesRate() {
            return permitTick != null;
        }

        /**
         * The most slots that one origin may have. Among many it leaves an eighth of what the others do not use, so
         * that a backend which hangs cannot shut the rest out.
         */
        int mostForOneOrigin(int usedByOthers) {
            int free = Math.max(0, limit - taken.total() - usedByOthers);
            return manyBackends ? free - free / 8 : Integer.MAX_VALUE;
        }

        Budget lessASlotOf(long batch) {
            Map<Long, Integer> byBatch = new HashMap<>(taken.byBatch());
            byBatch.merge(batch, 1, Integer::sum);
            // The slot counts as another replica's claim, so that the pool does not show as waiting on a cooldown.
            Taken more = new Taken(byBatch, taken.claimsByBatch(), taken.total() + 1, taken.claims() + 1);
            return new Budget(limit, interval, pacedUntil, more, manyBackends, validUntil, permitTick);
        }
    }

    /** Slots that are cooling down, or that hold the calls of a replica that ran the pool before. */
    record Taken(Map<Long, Integer> byBatch, Map<Long, Integer> claimsByBatch, int total, int claims) {
        static final Taken NONE = new Taken(Map.of(), Map.of(), 0, 0);

        int by(long batch) {
            return byBatch.getOrDefault(batch, 0);
        }

        int claimsOf(long batch) {
            return claimsByBatch.getOrDefault(batch, 0);
        }
    }
}
