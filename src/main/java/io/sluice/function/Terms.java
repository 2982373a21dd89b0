package io.sluice.function;

import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a pool must know about a task to stay within its limit and to repeat only what is safe to repeat.
 *
 * @param timeout the longest that a call may take
 * @param cooldown how long the backend may go on working after Sluice has given up on a call
 * @param idempotentFor how long the backend remembers an item's idempotency key; null if repeats do not rely on one
 */
public record Terms(
        Effect effect,
        Duration timeout,
        Duration cooldown,
        Stop stop,
        @Nullable Duration idempotentFor) {
    /** Backends commonly remember an idempotency key for a day; this leaves an hour's margin. */
    public static final Duration USUAL_KEY_LIFE = Duration.ofHours(23);

    public static final Terms CAUTIOUS =
            new Terms(Effect.ONCE_ONLY, Duration.ofSeconds(30), Duration.ofSeconds(10), Stop.NEVER);

    public Terms {
        Objects.requireNonNull(effect);
        Objects.requireNonNull(stop);
        if (!timeout.isPositive() || cooldown.isNegative()) {
            throw new IllegalArgumentException("A task's timeout must be above zero, and its cooldown not below.");
        }
    }

    /** An idempotent task is taken to rely on a key that its backend remembers for 23 hours. */
    public Terms(Effect effect, Duration timeout, Duration cooldown, Stop stop) {
        this(effect, timeout, cooldown, stop, effect == Effect.IDEMPOTENT ? USUAL_KEY_LIFE : null);
    }

    /** What it would mean to repeat a call that may have been applied. */
    public enum Effect {
        /** The call applies nothing, so it can be repeated and its item is never unknown. */
        NONE,
        /** The call applies nothing, so its item is never unknown, but it must not be repeated. */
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
