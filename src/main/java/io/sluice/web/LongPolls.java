package io.sluice.web;

import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Component;
import org.springframework.web.context.request.async.DeferredResult;

/** Parks a request until something happens, its time is up, its client leaves or Sluice stops. */
@Component
public final class LongPolls {
    public static final Duration LONGEST = Duration.ofMinutes(5);

    public enum Ending {
        HAPPENED,
        TIMED_OUT,
        CLIENT_LEFT,
        STOPPING
    }

    /**
     * Parks the request. The controller, declared to return {@code Object}, returns what this returns.
     *
     * @param answer called exactly once, on a virtual thread; it may block, and may throw a {@link Problem}
     */
    public Object park(
            HttpServletRequest request,
            CompletableFuture<?> event,
            Duration timeout,
            Function<Ending, ResponseEntity<?>> answer) {
        DeferredResult<ResponseEntity<?>> result = new DeferredResult<>(0L);
        var _ = event.handle((_, _) -> Ending.HAPPENED)
                .completeOnTimeout(Ending.TIMED_OUT, timeout.toNanos(), TimeUnit.NANOSECONDS)
                .thenAcceptAsync(
                        ending -> {
                            try {
                                result.setResult(answer.apply(ending));
                            } catch (RuntimeException e) {
                                result.setErrorResult(e);
                            }
                        },
                        Executors.newVirtualThreadPerTaskExecutor());
        return result;
    }
}
