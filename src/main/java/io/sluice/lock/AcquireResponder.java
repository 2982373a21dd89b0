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
record AcquireResponder(
        Store store,
        LockService locks,
        WaitingRoom room,
        LongPolls longPolls,
        LockMetrics metrics,
        Problems problems,
        JsonMapper json) {
    private static final int HOLDERS_SHOWN = 100;

    /** Returns null if it has written the answer, and otherwise the parked request, which the controller returns. */
    @Nullable
    Object answer(Acquisition asked, Duration wait, boolean listKeys, HttpServletResponse response) throws IOException {
        AcquireResult result = wait.isZero() ? locks.acquire(asked) : null;
        if (result == null) {
            Waiter waiter = new Waiter(asked, wait);
            if (!room.enter(waiter)) {
                result = locks.acquire(asked);
                if (result instanceof AcquireResult.Denied refused && refused.reason() == AcquireResult.Reason.HELD) {
                    throw tooManyWaiters();
                }
            } else if (waiter.result.isDone()) {
                result = waiter.result.join();
            } else {
                return longPolls.park(waiter.result, waiter.timeLeft(), reason -> afterWait(waiter, reason, listKeys));
            }
        }
        write(result, listKeys, response);
        return null;
    }

    /** Writes straight to the response, since content negotiation and exceptions would slow this hot path. */
    private void write(AcquireResult result, boolean listKeys, HttpServletResponse response) throws IOException {
        if (result instanceof AcquireResult.Granted granted) {
            byte[] body = json.writeValueAsBytes(grant(granted, listKeys));
            response.setStatus(HttpStatus.CREATED.value());
            response.setContentType(MediaType.APPLICATION_JSON_VALUE);
            response.setContentLength(body.length);
            response.getOutputStream().write(body);
        } else {
            problems.write(lockHeld((AcquireResult.Denied) result), response);
        }
    }

    private ResponseEntity<Grant> afterWait(Waiter waiter, WakeReason reason, boolean listKeys) {
        metrics.waited(waiter.waited());
        boolean cutShort = waiter.timeLeft().isPositive();
        AcquireResult result = room.leave(waiter, reason != WakeReason.CLIENT_LEFT);
        if (result instanceof AcquireResult.Granted granted) {
            return ResponseEntity.status(HttpStatus.CREATED).body(grant(granted, listKeys));
        }
        if (reason == WakeReason.CLIENT_LEFT || reason == WakeReason.STOPPING) {
            metrics.count(Event.ACQUIRE_ABANDONED);
            throw new Problem(
                    ErrorCode.STOPPING, "Sluice is stopping, and the lock was not granted. Send the request again.");
        }
        throw reason == WakeReason.TIMED_OUT && cutShort ? tooManyWaiters() : lockHeld((AcquireResult.Denied) result);
    }

    private Grant grant(AcquireResult.Granted granted, boolean listKeys) {
        metrics.count(Event.ACQUIRE_GRANTED);
        return Grant.of(granted.holds(), listKeys, store.now());
    }

    private Problem lockHeld(AcquireResult.Denied refused) {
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
