package io.sluice.function;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How a call ended. An {@code error} is shown to users, so it never holds a header value or a secret. */
public sealed interface Outcome {
    default Reply reply() {
        return Reply.NONE;
    }

    default @Nullable String error() {
        return null;
    }

    record Succeeded(Reply reply) implements Outcome {}

    /** The backend could not be reached. This does not count as an attempt, and it makes the pool back off. */
    record NeverSent(String error) implements Outcome {}

    /** Sluice itself stopped the call, and knows what it did and did not send. This does not count as an attempt. */
    record Withdrawn() implements Outcome {}

    /**
     * The backend did not apply the call, but a retry may succeed.
     *
     * @param overloaded whether the answer says that the backend is overloaded or down
     * @param retryAfter how long the backend asked to be left alone; zero if it did not
     */
    record NotApplied(Reply reply, String error, boolean overloaded, Duration retryAfter) implements Outcome {
        public static final Duration LONGEST_RETRY_AFTER = Duration.ofHours(1);
    }

    /** The backend did not apply the call, and a retry would not help. */
    record Refused(Reply reply, String error) implements Outcome {}

    /**
     * Nobody knows whether the call was applied.
     *
     * @param needsCooldown whether the backend may still be working on it, so that its slot must stay taken
     */
    record MaybeApplied(Reply reply, String error, boolean overloaded, boolean needsCooldown) implements Outcome {}

    /** The backend answered in good order, as with a 202, but has not said how the call ends. */
    record Undecided(Reply reply, String error) implements Outcome {}
}
