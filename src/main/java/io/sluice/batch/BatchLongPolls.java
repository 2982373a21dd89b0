package io.sluice.batch;

import io.sluice.queue.Batch;
import io.sluice.queue.BatchId;
import io.sluice.queue.BatchState;
import io.sluice.queue.BatchWatch;
import io.sluice.store.StoreUnavailableException;
import io.sluice.web.LongPolls;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Component;

/** Delays an answer until its batch has started, ended or paused. A controller returns what these methods return. */
@Component
record BatchLongPolls(BatchService batches, BatchWatch watch, LongPolls polls) {
    /** Shows a batch once it has ended or paused, or the time is up. */
    Object show(Batch batch, Duration wait) {
        CompletableFuture<Batch> settled = whenSettled(batch, wait, false);
        return polls.park(settled, wait, _ -> ResponseEntity.ok(latest(batch, stopWaiting(settled))));
    }

    /**
     * Answers the request that has just submitted the batch.
     *
     * @param blockFor if given, how long to wait for the first item to start; the batch is withdrawn if none has by
     *     then
     */
    Object accept(Batch batch, @Nullable Duration blockFor, Duration wait) {
        if (blockFor == null || hasStarted(batch)) {
            CompletableFuture<Batch> settled = whenSettled(batch, wait, true);
            return polls.park(settled, wait, _ -> acceptedLatest(batch, stopWaiting(settled)));
        }
        BatchId id = BatchId.parse(batch.id());
        CompletableFuture<Batch> started = watch.when(id, BatchLongPolls::hasStarted, false);
        CompletableFuture<Batch> settled = wait.isZero() ? started : watch.when(id, BatchLongPolls::isSettled, false);
        CompletableFuture<?> waited = settled.copy().completeOnTimeout(batch, wait.toNanos(), TimeUnit.NANOSECONDS);
        CompletableFuture<?> event = started.copy()
                .orTimeout(blockFor.toNanos(), TimeUnit.NANOSECONDS)
                .thenCompose(_ -> waited);
        return polls.park(event, blockFor.plus(wait), _ -> {
            Batch atStart = stopWaiting(started);
            Batch atEnd = stopWaiting(settled);
            return atStart == null
                    ? accepted(batches.withdrawUnlessStarted(batch.id()))
                    : acceptedLatest(atStart, atEnd);
        });
    }

    /** Already complete if there is nothing to wait for, and then the request is answered without being parked. */
    private CompletableFuture<Batch> whenSettled(Batch batch, Duration wait, boolean bySubmitter) {
        return wait.isZero() || isSettled(batch)
                ? CompletableFuture.completedFuture(batch)
                : watch.when(BatchId.parse(batch.id()), BatchLongPolls::isSettled, bySubmitter);
    }

    private Batch latest(Batch batch, @Nullable Batch settled) {
        return settled != null ? settled : batches.get(batch.id());
    }

    /** The batch is stored, so the caller must learn its id even if the store cannot tell how it is doing. */
    private ResponseEntity<Batch> acceptedLatest(Batch known, @Nullable Batch settled) {
        try {
            return accepted(latest(known, settled));
        } catch (StoreUnavailableException e) {
            return accepted(known);
        }
    }

    /** The type is set here so that an unusual Accept header cannot cause a 406 for a batch that was stored. */
    private static ResponseEntity<Batch> accepted(Batch batch) {
        return ResponseEntity.status(batch.hasEnded() ? HttpStatus.OK : HttpStatus.ACCEPTED)
                .header(HttpHeaders.LOCATION, "/batches/" + batch.id())
                .contentType(MediaType.APPLICATION_JSON)
                .body(batch);
    }

    private static @Nullable Batch stopWaiting(CompletableFuture<Batch> event) {
        event.cancel(false);
        return event.isCompletedExceptionally() ? null : event.join();
    }

    private static boolean hasStarted(Batch batch) {
        return batch.startedAt() != null || batch.hasEnded();
    }

    private static boolean isSettled(Batch batch) {
        return batch.hasEnded() || batch.state() == BatchState.PAUSED;
    }
}
