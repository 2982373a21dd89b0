package io.sluice.queue;

import io.sluice.json.Json;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A batch's row in memory, and what follows from it. Only {@link BatchTransitions} changes it. */
public final class BatchRow {
    /** The lane of every batch whose backend is not being throttled. See {@link ReadyBatches}. */
    static final String MAIN_LANE = "";

    /** An upload that stores no slice for this long is swept. */
    static final Duration UPLOAD_TIMEOUT = Duration.ofMinutes(2);

    /** Any other reason means that the batch paused itself. */
    public static final String PAUSED_ON_REQUEST = "Paused on request.";

    /** What never changes. */
    public record Spec(
            BatchId id,
            String pool,
            @Nullable String name,
            int total,
            int maxAttempts,
            boolean ordered,
            @Nullable Integer lockHolders,
            @Nullable Integer pauseAfterFailures,
            long createdAt,
            @Nullable Long startAt,
            @Nullable String callbackUrl,
            @Nullable String fingerprint,
            Skipped skipped,
            Submitter submitter,
            @Nullable Json function) {}

    enum Presence {
        UPLOADING,
        VISIBLE,
        /** Its items are being removed. It can never become visible again. */
        DELETED,
        /** Like deleted, but it never ran, so it takes no keys and replaces no items. */
        DISCARDED
    }

    public enum Cancel {
        /** By its {@code expiresAt}. Even a call that a cancel would stop, such as a nag, goes on. */
        EXPIRED,
        LET_CALLS_FINISH,
        INTERRUPT_CALLS
    }

    /**
     * Where to look for its next items.
     *
     * @param nextPosition no item before this one is fresh, which means never yet taken
     * @param passedFromEnd nor are this many at the end
     * @param dueAt no item that waits for a time is ready before this
     */
    public record Cursor(int nextPosition, int passedFromEnd, long dueAt) {}

    public final Spec spec;

    /** How many items are at each {@link Stage}. */
    final int[] stages = new int[Stage.ALL.size()];

    final ReadAhead readAhead = new ReadAhead();

    Presence presence = Presence.UPLOADING;
    int priority;
    int largestItem;
    int nextPosition;
    int passedFromEnd;
    int sweptTo;
    int capAtLastClaim;
    int failuresSinceResume;
    int unknownOr401InARow;
    boolean awaitsRecovery;

    /** Among batches of one priority, the lowest turn is served first. */
    long turn;

    long revision;
    long queuedAt;
    long dueAt = Moment.NEVER;
    long wakeAt = Moment.NEVER;
    long expiresAt = Moment.NEVER;

    /** The same as {@link #expiresAt} while it has items that the expiry would stop, and otherwise never. */
    long expiryDue = Moment.NEVER;

    long blockDeadline = Moment.NEVER;
    long uploadDeadline = Moment.NEVER;
    long startedAt = Moment.NEVER;
    long finishedAt = Moment.NEVER;
    long cancelledAt = Moment.NEVER;
    long keptFrom = Moment.NEVER;

    @Nullable
    String idempotencyKey;

    @Nullable
    Integer concurrency;

    @Nullable
    String pausedReason;

    @Nullable
    Cancel cancel;

    @Nullable
    String cancelledBy;

    @Nullable
    String lane;

    @Nullable
    String lastError;

    BatchRow(Spec spec) {
        this.spec = spec;
        stages[Stage.QUEUED.code] = spec.total();
    }

    static BatchRow require(@Nullable BatchRow batch, BatchId id) {
        if (batch == null || batch.state() == null || !batch.spec.id().equals(id)) {
            throw BatchId.notFound();
        }
        return batch;
    }

    public long number() {
        return spec.id().number();
    }

    public long itemId(int position) {
        return ItemIds.of(number(), position);
    }

    public int count(Stage stage) {
        return stages[stage.code];
    }

    /** How many items wait to be sent, or to be asked about. */
    public int waiting() {
        return count(Stage.QUEUED) + count(Stage.DOUBTED) + count(Stage.CONFIRMING);
    }

    public int priority() {
        return priority;
    }

    public int largestItem() {
        return largestItem;
    }

    public Cursor cursor() {
        return new Cursor(nextPosition, passedFromEnd, dueAt);
    }

    public @Nullable Cancel cancel() {
        return cancel;
    }

    /** No call of it may start from then on. */
    public long expiresAt() {
        return expiresAt;
    }

    /** When it next changes by time alone: it wakes or expires. */
    long changesAt() {
        return Math.min(wakeAt, expiryDue);
    }

    public boolean sharesKeys() {
        return spec.lockHolders() != null;
    }

    /** Whether the pass over its fresh items has yet to reach that position, from either end. */
    boolean isAheadOfCursor(int position) {
        return position >= nextPosition && position < spec.total() - passedFromEnd;
    }

    public boolean hasFreshItems() {
        return nextPosition < spec.total();
    }

    boolean isCancelled() {
        return cancel != null;
    }

    /** What its cancel did to the items at that stage. Null unless they wait, and the time of a cancel is known. */
    @Nullable
    ItemEvent cancellationOf(Stage stage) {
        if (!stage.isWaiting() || !isCancelled() || cancelledAt == Moment.NEVER) {
            return null;
        }
        ItemEvent.Kind kind = cancelledBy == null ? ItemEvent.Kind.EXPIRY : ItemEvent.Kind.CANCEL;
        return ItemEvent.change(cancelledAt, kind, stage.whenCancelled(), null, cancelledBy);
    }

    public boolean isPaused() {
        return pausedReason != null;
    }

    public boolean hasStarted() {
        return startedAt != Moment.NEVER;
    }

    boolean hasEnded() {
        return count(Stage.RUNNING) == 0 && (waiting() == 0 || isCancelled());
    }

    public boolean mayStartCalls() {
        return presence == Presence.VISIBLE && (!isPaused() || awaitsRecovery) && !isCancelled();
    }

    /** Whether it has paused itself, but still sends probes, and one item after each probe that succeeds. */
    public boolean awaitsRecovery() {
        return awaitsRecovery;
    }

    /** Whether one of its next results could make it pause itself. */
    public boolean mayPauseSoon() {
        return unknownOr401InARow > 0 || awaitsRecovery || spec.pauseAfterFailures() != null;
    }

    /** Whether every waiting item is held back by its lock key, with no call under way that could free it. */
    public boolean isStuckBehindUnknown() {
        boolean nothingCanGo =
                count(Stage.RUNNING) + count(Stage.CONFIRMING) == 0 && !hasFreshItems() && dueAt == Moment.NEVER;
        return nothingCanGo && count(Stage.UNKNOWN) > 0 && !hasEnded();
    }

    /** Whether a {@code whenFull: block} request is waiting for its first item to start. */
    public boolean isBlocking() {
        return presence == Presence.VISIBLE && blockDeadline != Moment.NEVER;
    }

    public @Nullable Json function(PoolRow pool) {
        return spec.function() == null ? pool.settings.function() : spec.function();
    }

    public int cap(int poolLimit) {
        return awaitsRecovery ? 1 : concurrency == null ? poolLimit : Math.min(concurrency, poolLimit);
    }

    /** Null while it is being uploaded, and once it is deleted. */
    public @Nullable BatchState state() {
        return presence == Presence.VISIBLE ? ShownBatch.state(this) : null;
    }

    /** Every claimed item counts as running. */
    Batch.Counts counts() {
        return ShownBatch.counts(this, Integer.MAX_VALUE);
    }

    Batch view(int poolLimit) {
        return ShownBatch.of(this, poolLimit);
    }
}
