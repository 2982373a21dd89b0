package io.sluice.common;

import java.time.Duration;

/** A wait that grows by a factor with each failure in a row, up to a longest one. */
public record Backoff(Duration first, double factor, Duration longest) {
    /** The wait after that many failures, which count from 1. */
    public Duration after(int failures) {
        return Duration.ofNanos(
                (long) Math.min(first.toNanos() * Math.pow(factor, failures - 1), (double) longest.toNanos()));
    }
}
