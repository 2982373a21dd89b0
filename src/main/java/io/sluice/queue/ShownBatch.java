package io.sluice.queue;

import io.sluice.store.Micros;
import org.jspecify.annotations.Nullable;

/** Works out from a batch's row what callers see of it. */
final class ShownBatch {
    private static final String BEHIND_UNKNOWN =
            "All that is left waits behind unknown items of the same lockKey. Resolve or retry those.";

    private ShownBatch() {}

    static Batch of(BatchRow batch, int poolLimit) {
        BatchRow.Spec spec = batch.spec;
        return new Batch(
                spec.id().toString(),
                spec.name(),
                spec.pool(),
                state(batch),
                spec.total(),
                // Items that are claimed ahead, beyond the cap, have not been sent yet.
                counts(batch, batch.capAtLastClaim),
                batch.revision,
                spec.skipped().lines(),
                spec.skipped().count(),
                batch.concurrency == null ? poolLimit : batch.concurrency,
                batch.priority,
                batch.lastError,
                batch.hasEnded() ? null : whyPaused(batch),
                spec.submitter().name(),
                Micros.toInstant(spec.createdAt()),
                Moment.instant(spec.startAt()),
                Moment.instant(batch.expiresAt),
                batch.cancel == BatchRow.Cancel.EXPIRED,
                Moment.instant(batch.startedAt),
                Moment.instant(batch.finishedAt));
    }

    static BatchState state(BatchRow batch) {
        if (batch.isCancelled()) {
            return BatchState.CANCELLED;
        } else if (!batch.hasEnded() && whyPaused(batch) != null) {
            return BatchState.PAUSED;
        } else if (!batch.hasEnded()) {
            return batch.hasStarted() ? BatchState.RUNNING : BatchState.QUEUED;
        } else if (batch.count(Stage.FAILED) + batch.count(Stage.UNKNOWN) > 0) {
            return BatchState.FAILED;
        }
        return batch.count(Stage.CANCELLED) > 0 ? BatchState.CANCELLED : BatchState.SUCCEEDED;
    }

    /** Waiting behind unknown items shows as a pause. That is never stored, so it ends when they are resolved. */
    private static @Nullable String whyPaused(BatchRow batch) {
        return batch.pausedReason == null && batch.isStuckBehindUnknown() ? BEHIND_UNKNOWN : batch.pausedReason;
    }

    /** Claimed items beyond {@code mostRunning} count as queued. */
    static Batch.Counts counts(BatchRow batch, int mostRunning) {
        boolean cancelled = batch.isCancelled();
        int queued = batch.count(Stage.QUEUED);
        int doubted = batch.count(Stage.DOUBTED);
        int confirming = batch.count(Stage.CONFIRMING);
        int claimed = batch.count(Stage.RUNNING);
        int running = Math.min(claimed, mostRunning);
        return new Batch.Counts(
                (cancelled ? 0 : queued + doubted) + claimed - running,
                running,
                cancelled ? 0 : confirming,
                batch.count(Stage.SUCCEEDED),
                batch.count(Stage.FAILED),
                batch.count(Stage.UNKNOWN) + (cancelled ? doubted + confirming : 0),
                batch.count(Stage.CANCELLED) + (cancelled ? queued : 0));
    }
}
