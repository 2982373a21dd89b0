package io.sluice.function;

import java.time.Duration;

/**
 * What a pool must know about a task in order to keep its promises.
 *
 * @param timeout the longest that a call may take
 * @param cooldown how long the backend may go on working after it has lost its caller
 */
public record Terms(Effect effect, Duration timeout, Duration cooldown, Stop stop) {
    public static final Terms CAUTIOUS =
            new Terms(Effect.ONCE_ONLY, Duration.ofSeconds(30), Duration.ofSeconds(10), Stop.NEVER);

    /** What it would mean to repeat a call that may have been applied. */
    public enum Effect {
        /** The call applies nothing, so it can be repeated and its item is never unknown. */
        NONE,
        /** The call applies nothing, but its owner asked that it not be repeated. */
        NONE_BUT_ONCE_ONLY,
        IDEMPOTENT,
        ONCE_ONLY;

        public boolean repeatable() {
            return this == NONE || this == IDEMPOTENT;
        }

        public boolean applies() {
            return this == IDEMPOTENT || this == ONCE_ONLY;
        }
    }

    /** When a call under way is interrupted instead of being left to finish. */
    public enum Stop {
        NEVER,
        AT_SHUTDOWN,
        AT_SHUTDOWN_OR_CANCEL
    }
}
