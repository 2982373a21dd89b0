package io.sluice.lock;

import io.sluice.common.Problem;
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

/** Answers a request for a lock or a permit: at once if it can, else when its wait ends. */
@Component
record AcquireResponder(LockService locks, WaitingRoom room, LongPolls longPolls, Problems problems, JsonMapper json) {
    /** How long a request without {@code wait} may stand in line for a permit that is only a moment away. */
    private static final Duration BRIEF_WAIT = Duration.ofMillis(500);

    /** Makes the answer for each way in which a request can end, and counts it in the metrics. */
    interface Answers {
        Object granted(AcquireResult.Granted granted);

        Problem denied(AcquireResult.Denied denied);

        /** It was not granted, and could not wait. */
        Problem tooManyWaiters();

        /** Its client has left, or Sluice is stopping. */
        Problem abandoned();

        void waited(Duration time);
    }

    /** Returns null if it has written the answer, and otherwise the parked request, which the controller returns. */
    @Nullable
    Object answer(Acquisition asked, Duration wait, Answers answers, HttpServletResponse response) throws IOException {
        AcquireResult result = wait.isZero() ? locks.acquire(asked) : null;
        if (result == null || (result instanceof AcquireResult.Denied denied && denied.isBrief())) {
            Waiter waiter = new Waiter(asked, wait.isZero() ? BRIEF_WAIT : wait);
            if (!room.enter(waiter)) {
                result = locks.acquire(asked);
                if (result instanceof AcquireResult.Denied refused && refused.reason() == AcquireResult.Reason.HELD) {
                    throw answers.tooManyWaiters();
                }
            } else if (waiter.result.isDone()) {
                result = waiter.result.join();
            } else {
                return longPolls.park(waiter.result, waiter.timeLeft(), reason -> afterWait(waiter, reason, answers));
            }
        }
        write(result, answers, response);
        return null;
    }

    /** Writes straight to the response, since content negotiation and exceptions would slow this hot path. */
    private void write(AcquireResult result, Answers answers, HttpServletResponse response) throws IOException {
        if (result instanceof AcquireResult.Granted granted) {
            byte[] body = json.writeValueAsBytes(answers.granted(granted));
            response.setStatus(HttpStatus.CREATED.value());
            response.setContentType(MediaType.APPLICATION_JSON_VALUE);
            response.setContentLength(body.length);
            response.getOutputStream().write(body);
        } else {
            problems.write(answers.denied((AcquireResult.Denied) result), response);
        }
    }

    private ResponseEntity<Object> afterWait(Waiter waiter, WakeReason reason, Answers answers) {
        answers.waited(waiter.waited());
        boolean cutShort = waiter.timeLeft().isPositive();
        AcquireResult result = room.leave(waiter, reason != WakeReason.CLIENT_LEFT);
        if (result instanceof AcquireResult.Granted granted) {
            return ResponseEntity.status(HttpStatus.CREATED).body(answers.granted(granted));
        } else if (reason == WakeReason.CLIENT_LEFT || reason == WakeReason.STOPPING) {
            throw answers.abandoned();
        }
        throw reason == WakeReason.TIMED_OUT && cutShort
                ? answers.tooManyWaiters()
                : answers.denied((AcquireResult.Denied) result);
    }
}
