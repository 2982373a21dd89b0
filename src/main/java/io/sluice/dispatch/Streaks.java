package io.sluice.dispatch;

import io.sluice.function.Outcome;

/**
 * How many of a backend's latest calls in a row ended in each of these ways.
 *
 * @param timeouts the backend may still be working on them
 * @param refusedOutright it was down or overloaded, and did not take them on
 * @param unavailable it answered 502, 503 or 504 without taking them on
 */
record Streaks(int timeouts, int refusedOutright, int unavailable) {
    static final Streaks NONE = new Streaks(0, 0, 0);

    static boolean saysUnavailable(Outcome outcome) {
        Integer status = outcome.reply().status();
        return status != null && status >= 502 && status <= 504;
    }

    Streaks after(CallResult result) {
        if (result.needsCooldown()) {
            return new Streaks(timeouts + 1, 0, 0);
        }
        return Throttle.showsOverload(result.outcome())
                ? new Streaks(0, refusedOutright + 1, saysUnavailable(result.outcome()) ? unavailable + 1 : 0)
                : NONE;
    }
}
