package io.sluice.lock;

import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;
import io.sluice.lock.LockMetrics.Event;
import io.sluice.store.Micros;
import io.sluice.store.Store;
import io.sluice.web.LongPolls;
import io.sluice.web.LongPolls.WakeReason;
import io.sluice.web.Problems;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

/** Answers a request to acquire: at once if it can, else when its wait ends. */
@Component
final class Acquisitions {
    private static final int HOLDERS_SHOWN = 100;

    private final Store store;
    private final LockService locks;
    private final WaitingRoom room;
    private final LongPolls longPolls;
    private final LockMetrics metrics;
    private final Problems problems;
    private final JsonMapper json;

    Acquisitions(
            Store store,
            LockService locks,
            WaitingRoom room,
            LongPolls longPolls,
            LockMetrics metrics,
            Problems problems,
            JsonMapper json) {
        this.store = store;
        this.locks = locks;
        this.room = room;
        this.longPolls = longPolls;
        this.metrics = metrics;
        this.problems = problems;
        this.json = json;
    }

    /** Returns what the controller must: null once the answer is written. */
    @Nullable
    Object answer(Ask ask, Duration wait, boolean listKeys, HttpServletResponse response) throws IOException {
        Outcome outcome = wait.isZero() ? locks.acquire(ask) : null;
        if (outcome == null) {
            Waiter waiter = new Waiter(ask, wait);
            if (!room.enter(waiter)) {
                outcome = locks.acquire(ask);
                if (outcome instanceof Outcome.Refused refused && refused.reason() == Outcome.Reason.HELD) {
                    throw tooManyWaiters();
                }
            } else if (waiter.outcome.isDone()) {
                outcome = waiter.outcome.join();
            } else {
                return longPolls.park(waiter.outcome, waiter.timeLeft(), ending -> afterWait(waiter, ending, listKeys));
            }
        }
        write(outcome, listKeys, response);
        return null;
    }

    /** Straight to the response: this is the hot path, and has no use for content negotiation or exceptions. */
    private void write(Outcome outcome, boolean listKeys, HttpServletResponse response) throws IOException {
        if (outcome instanceof Outcome.Granted granted) {
            byte[] body = json.writeValueAsBytes(grant(granted, listKeys));
            response.setStatus(HttpStatus.CREATED.value());
            response.setContentType(MediaType.APPLICATION_JSON_VALUE);
            response.setContentLength(body.length);
            response.getOutputStream().write(body);
        } else {
            problems.write(lockHeld((Outcome.Refused) outcome), response);
        }
    }

    private ResponseEntity<Grant> afterWait(Waiter waiter, WakeReason ending, boolean listKeys) {
        metrics.waited(waiter.waited());
        boolean cutShort = waiter.timeLeft().isPositive();
        Outcome outcome = room.leave(waiter, ending != WakeReason.CLIENT_LEFT);
        if (outcome instanceof Outcome.Granted granted) {
            return ResponseEntity.status(HttpStatus.CREATED).body(grant(granted, listKeys));
        }
        if (ending == WakeReason.CLIENT_LEFT || ending == WakeReason.STOPPING) {
            metrics.count(Event.ACQUIRE_ABANDONED);
            throw new Problem(
                    ErrorCode.STOPPING, "Sluice is stopping, and the lock was not granted. Send the request again.");
        }
        throw ending == WakeReason.TIMED_OUT && cutShort ? tooManyWaiters() : lockHeld((Outcome.Refused) outcome);
    }

    private Grant grant(Outcome.Granted granted, boolean listKeys) {
        metrics.count(Event.ACQUIRE_GRANTED);
        return Grant.of(granted.holds(), listKeys, store.now());
    }

    private Problem lockHeld(Outcome.Refused refused) {
        metrics.count(Event.ACQUIRE_HELD);
        String detail = switch (refused.reason()) {
            case HELD ->
                "The lock is held, or others are in line for it. Try again later, or set \"wait\" to stand in line.";
            case LEASE_IN_USE ->
                "That lease is in use here with another owner, mode or set of keys. Use a new lease for each acquisition.";
            case TAKEN_OVER -> "A later request with the same lease took over this one's place in line.";
        };
        return new Problem(ErrorCode.LOCK_HELD, detail)
                .with("key", refused.key())
                .with(
                        "holders",
                        refused.holders().stream()
                                .limit(HOLDERS_SHOWN)
                                .map(HeldLock.Holder::of)
                                .toList())
                .retryAfter(Micros.toDuration(refused.retryAt() - store.now()));
    }

    private Problem tooManyWaiters() {
        metrics.count(Event.ACQUIRE_REJECTED);
        return new Problem(
                ErrorCode.TOO_MANY_WAITERS,
                "The lock is held, and too many requests are waiting already. Try again later, or add replicas.");
    }
}
