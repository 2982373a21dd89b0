package io.sluice.pool;

import io.sluice.function.Json;
import io.sluice.store.Micros;
import org.jspecify.annotations.Nullable;

/**
 * A working copy of a batch's row, with the rules of a batch's life. The migration describes the columns. In a
 * transaction, change it only inside {@link Ledger#change}.
 */
final class BatchRow {
    static final String MAIN_LANE = "";
    private static final int ALARMING_STREAK = 20;
    private static final String BEHIND_UNKNOWN =
            "All that is left waits behind unknown items of the same lockKey. Resolve or retry those.";

    /** What never changes. */
    record Spec(
            BatchId id,
            String pool,
            @Nullable String name,
            int total,
            int maxAttempts,
            boolean ordered,
            @Nullable Integer pauseAfterFailures,
            long createdAt,
            @Nullable Long startAt,
            @Nullable String callbackUrl,
            @Nullable String fingerprint,
            @Nullable Json function) {}

    enum Presence {
        UPLOADING,
        VISIBLE,
        /** Its items are being swept away. It can never become visible again. */
        DELETED
    }

    enum Cancel {
        LET_CALLS_FINISH,
        INTERRUPT_CALLS
    }

    final Spec spec;
    Presence presence = Presence.UPLOADING;

    @Nullable
    String idempotencyKey;

    @Nullable
    Integer concurrency;

    int priority;

    @Nullable
    String pausedReason;

    @Nullable
    Cancel cancel;

    final int[] stages = new int[Stage.ALL.size()];

    int largestItem;
    int nextPosition;
    int passedFromEnd;
    long dueAt = Times.NEVER;

    @Nullable
    String lane;

    long turn;
    long wakeAt = Times.NEVER;
    long deadline = Times.NEVER;
    int slots;
    int failures;
    int streak;

    @Nullable
    String lastError;

    long queuedAt;

    @Nullable
    Long startedAt;

    @Nullable
    Long finishedAt;

    @Nullable
    Long keptFrom;

    BatchRow(Spec spec) {
        this.spec = spec;
    }

    static BatchRow require(@Nullable BatchRow batch, BatchId id) {
        if (batch == null
                || batch.presence != Presence.VISIBLE
                || !batch.spec.id().equals(id)) {
            throw BatchId.notFound();
        }
        return batch;
    }

    long number() {
        return spec.id().number();
    }

    long itemId(int position) {
        return ItemIds.of(number(), position);
    }

    int count(Stage stage) {
        return stages[stage.code];
    }

    void move(Stage from, Stage to, int items) {
        stages[from.code] -= items;
        stages[to.code] += items;
    }

    int waiting() {
        return count(Stage.QUEUED) + count(Stage.DOUBTED);
    }

    boolean hasFreshItems() {
        return nextPosition < spec.total();
    }

    boolean isCancelled() {
        return cancel != null;
    }

    boolean hasEnded() {
        return count(Stage.RUNNING) == 0 && (waiting() == 0 || isCancelled());
    }

    boolean mayStartCalls() {
        return presence == Presence.VISIBLE && pausedReason == null && !isCancelled();
    }

    /** Whether every waiting item is held back by its lock key, with no call under way that could free it. */
    boolean isStuckBehindUnknown() {
        return count(Stage.UNKNOWN) > 0
                && waiting() > 0
                && count(Stage.RUNNING) == 0
                && !hasFreshItems()
                && dueAt == Times.NEVER
                && !isCancelled();
    }

    /** Being stuck is worked out and never stored, so it ends by itself and leaves any other pause in force. */
    private @Nullable String whyPaused() {
        return pausedReason == null && isStuckBehindUnknown() ? BEHIND_UNKNOWN : pausedReason;
    }

    /** Whether a {@code whenFull: block} request is waiting for its first item to start. */
    boolean isBlocking() {
        return presence == Presence.VISIBLE && deadline != Times.NEVER;
    }

    @Nullable
    Json function(PoolRow pool) {
        return spec.function() == null ? pool.settings.function() : spec.function();
    }

    int cap(int poolLimit) {
        return concurrency == null ? poolLimit : Math.min(concurrency, poolLimit);
    }

    void noteReady(long readyAt) {
        dueAt = Math.min(dueAt, readyAt);
    }

    /** Counts a call that the backend was sent, and pauses the batch if things are going too badly. */
    void noteCall(Stage outcome, boolean unauthorized, boolean crashed) {
        failures += outcome == Stage.FAILED || outcome == Stage.UNKNOWN ? 1 : 0;
        if (!crashed) {
            streak = outcome == Stage.UNKNOWN || unauthorized ? streak + 1 : 0;
        }
        Integer tolerated = spec.pauseAfterFailures();
        if (streak >= ALARMING_STREAK) {
            pause(streak + " calls in a row ended unknown or 401.");
        } else if (tolerated != null && failures >= tolerated) {
            pause(failures + " items failed or are unknown, and pauseAfterFailures is " + tolerated + ".");
        }
    }

    void pause(String reason) {
        if (pausedReason == null) {
            pausedReason = reason;
        }
    }

    void resume() {
        pausedReason = null;
        failures = 0;
        streak = 0;
    }

    void cancel(Cancel how) {
        if (!hasEnded() && cancel != Cancel.INTERRUPT_CALLS) {
            cancel = how;
            deadline = Times.NEVER;
            nextPosition = 0;
        }
    }

    void delete() {
        presence = Presence.DELETED;
        idempotencyKey = null;
        nextPosition = 0;
    }

    /** Works out all that follows from the counts and flags: whether it has ended, and where it waits. */
    void settle(long now) {
        boolean ended = presence == Presence.VISIBLE && hasEnded();
        if (ended || isCancelled()) {
            resume();
        }
        finishedAt = !ended ? null : finishedAt == null ? Long.valueOf(now) : finishedAt;
        keptFrom = ended && counts().unknown() == 0 ? now : null;
        if (waiting() == 0) {
            dueAt = Times.NEVER;
        }
        Long startAt = spec.startAt();
        long readyAt = mayStartCalls() && waiting() > 0
                ? Math.max(startAt == null ? 0 : startAt, hasFreshItems() ? 0 : dueAt)
                : Times.NEVER;
        lane = readyAt > now ? null : lane == null ? MAIN_LANE : lane;
        wakeAt = readyAt > now ? readyAt : Times.NEVER;
    }

    /** Null unless it is visible. */
    @Nullable
    BatchState state() {
        return presence == Presence.VISIBLE ? shownState() : null;
    }

    private BatchState shownState() {
        if (isCancelled()) {
            return BatchState.CANCELLED;
        } else if (!hasEnded()) {
            return whyPaused() != null ? BatchState.PAUSED : startedAt == null ? BatchState.QUEUED : BatchState.RUNNING;
        } else if (count(Stage.FAILED) + count(Stage.UNKNOWN) > 0) {
            return BatchState.FAILED;
        }
        return count(Stage.CANCELLED) > 0 ? BatchState.CANCELLED : BatchState.SUCCEEDED;
    }

    /** Every claim counts as running. */
    Batch.Counts counts() {
        return counts(count(Stage.RUNNING));
    }

    private Batch.Counts counts(int running) {
        boolean off = isCancelled();
        return new Batch.Counts(
                (off ? 0 : waiting()) + count(Stage.RUNNING) - running,
                running,
                count(Stage.SUCCEEDED),
                count(Stage.FAILED),
                count(Stage.UNKNOWN) + (off ? count(Stage.DOUBTED) : 0),
                count(Stage.CANCELLED) + (off ? count(Stage.QUEUED) : 0));
    }

    Batch view(int poolLimit) {
        return new Batch(
                spec.id().toString(),
                spec.name(),
                spec.pool(),
                shownState(),
                spec.total(),
                // Claims beyond the slots were made ahead of need, so to a caller they are still queued.
                counts(Math.min(count(Stage.RUNNING), slots)),
                concurrency == null ? poolLimit : concurrency,
                priority,
                lastError,
                whyPaused(),
                Micros.toInstant(spec.createdAt()),
                Times.instant(spec.startAt()),
                Times.instant(startedAt),
                Times.instant(finishedAt));
    }
}
