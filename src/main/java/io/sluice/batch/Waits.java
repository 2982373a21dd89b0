package io.sluice.batch;

import io.sluice.queue.Batch;
import io.sluice.queue.BatchState;
import io.sluice.store.StoreUnavailableException;
import io.sluice.web.LongPolls;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Component;

/** Holds an answer back until its batch has started or settled. Each method's result is for a controller to return. */
@Component
final class Waits {
    private final BatchService batches;
    private final LongPolls polls;

    Waits(BatchService batches, LongPolls polls) {
        this.batches = batches;
        this.polls = polls;
    }

    /** Shows a batch once it has ended or paused, or the time is up. */
    Object show(Batch batch, Duration wait) {
        return untilSettled(batch, wait, batches::when, latest -> ResponseEntity.ok(latest.get()));
    }

    /**
     * Answers for a batch that was just submitted.
     *
     * @param blockFor if given, the answer waits for the first item too, and a batch that is not started is withdrawn
     */
    Object accept(Batch batch, @Nullable Duration blockFor, Duration wait) {
        if (blockFor == null || hasStarted(batch)) {
            return untilSettled(batch, wait, batches::whenSubmitted, latest -> accepted(batch, latest));
        }
        CompletableFuture<Batch> started = batches.when(batch.id(), Waits::hasStarted);
        CompletableFuture<Batch> settled = wait.isZero() ? started : batches.when(batch.id(), Waits::isSettled);
        CompletableFuture<?> waited = settled.copy().completeOnTimeout(batch, wait.toNanos(), TimeUnit.NANOSECONDS);
        CompletableFuture<?> event = started.copy()
                .orTimeout(blockFor.toNanos(), TimeUnit.NANOSECONDS)
                .thenCompose(_ -> waited);
        return polls.park(event, blockFor.plus(wait), _ -> {
            Batch atStart = stopWaiting(started);
            Supplier<Batch> latest = latest(batch, stopWaiting(settled));
            return atStart == null ? accepted(batches.withdrawUnlessStarted(batch.id())) : accepted(atStart, latest);
        });
    }

    private Object untilSettled(
            Batch batch,
            Duration wait,
            BiFunction<String, Predicate<Batch>, CompletableFuture<Batch>> when,
            Function<Supplier<Batch>, ResponseEntity<?>> answer) {
        if (wait.isZero() || isSettled(batch)) {
            return answer.apply(() -> batch);
        }
        CompletableFuture<Batch> settled = when.apply(batch.id(), Waits::isSettled);
        return polls.park(settled, wait, _ -> answer.apply(latest(batch, stopWaiting(settled))));
    }

    private Supplier<Batch> latest(Batch batch, @Nullable Batch settled) {
        return () -> settled != null ? settled : batches.get(batch.id());
    }

    /** The batch is stored, so the caller must learn its id even if the store cannot tell how it is doing. */
    private static ResponseEntity<Batch> accepted(Batch known, Supplier<Batch> latest) {
        try {
            return accepted(latest.get());
        } catch (StoreUnavailableException e) {
            return accepted(known);
        }
    }

    /** The type is set here so that no Accept header can turn a stored batch into a refusal. */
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
