package io.sluice.lock;

import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;
import io.sluice.lock.Permits.Permit;
import io.sluice.store.Store;
import java.time.Duration;
import java.util.Objects;
import org.springframework.http.HttpStatus;

/** What a request for a permit is told. {@code onRefusal} runs when it is refused because the pool is full. */
record PermitAnswers(Store store, Runnable onRefusal) implements AcquireResponder.Answers {
    @Override
    public Permit granted(AcquireResult.Granted granted) {
        return Permit.of(granted.holds().getFirst(), store.now());
    }

    @Override
    public Problem denied(AcquireResult.Denied denied) {
        return reportedIfFull(
                switch (denied.reason()) {
                    case HELD -> Objects.requireNonNull(denied.ofPool()).problem();
                    case LEASE_IN_USE ->
                        new Problem(
                                ErrorCode.LOCK_HELD,
                                "That lease is in use in this pool with another owner. Use a new lease for each permit.");
                    case TAKEN_OVER ->
                        new Problem(
                                ErrorCode.POOL_FULL,
                                "A later request with the same lease took over this one's place in line.");
                });
    }

    @Override
    public Problem tooManyWaiters() {
        return reportedIfFull(new Problem(
                ErrorCode.TOO_MANY_WAITERS,
                "The pool is full, and too many requests are waiting already. Try again later, or add replicas."));
    }

    @Override
    public Problem abandoned() {
        return new Problem(
                ErrorCode.STOPPING, "Sluice is stopping, and no permit was granted. Send the request again.");
    }

    @Override
    public void waited(Duration time) {}

    private Problem reportedIfFull(Problem refusal) {
        if (refusal.status() == HttpStatus.TOO_MANY_REQUESTS.value()) {
            onRefusal.run();
        }
        return refusal;
    }
}
