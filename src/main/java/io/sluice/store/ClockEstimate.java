package io.sluice.store;

import java.time.Duration;

/**
 * Tells the database's clock without asking it. A reading was made at some time between the question and the answer, so
 * it gives two bounds. The tightest bounds of the last few seconds count. Any thread may use this.
 */
final class ClockEstimate {
    /** An answer that took longer may be old, as when this process was frozen. */
    private static final long PROMPT_NANOS = Duration.ofMillis(100).toNanos();

    /** Older readings are given up, since two clocks never run at quite the same speed. */
    private static final long PERIOD_NANOS = Duration.ofSeconds(2).toNanos();

    private static final Bounds ANY = new Bounds(Long.MIN_VALUE, Long.MAX_VALUE);

    private volatile Bounds known = ANY;
    private Bounds ofPeriod = ANY;
    private long periodBegan = System.nanoTime();

    /** The least and the most that the database's clock can be ahead of {@link System#nanoTime}, in microseconds. */
    private record Bounds(long least, long most) {
        /** A reading that contradicts these bounds shows that the clock was set, and replaces them. */
        Bounds and(Bounds reading) {
            Bounds both = new Bounds(Math.max(least, reading.least), Math.min(most, reading.most));
            return both.least <= both.most ? both : reading;
        }
    }

    /**
     * What a question that is sent now would be told, at the soonest, and when on {@link System#nanoTime} the answer
     * would be back.
     */
    record Prediction(long micros, long answeredNanos) {}

    /** Takes a reading, and returns whether it came promptly. */
    synchronized boolean note(long micros, long askedNanos, long answeredNanos) {
        Bounds reading = new Bounds(micros - Math.ceilDiv(answeredNanos, 1_000), micros - askedNanos / 1_000 + 1);
        boolean prompt = answeredNanos - askedNanos < PROMPT_NANOS;
        Bounds earlier = known;
        if (prompt && answeredNanos - periodBegan > PERIOD_NANOS) {
            earlier = answeredNanos - periodBegan > 2 * PERIOD_NANOS ? ANY : ofPeriod;
            ofPeriod = ANY;
            periodBegan = answeredNanos;
        }
        ofPeriod = ofPeriod.and(reading);
        known = earlier.and(reading);
        return prompt;
    }

    /** A time that the clock has certainly reached. */
    long atLeast(long nanos) {
        return known.least + nanos / 1_000;
    }

    /** Its time is one that the clock has certainly not passed, so a TTL that runs from it is never cut short. */
    Prediction predict(long nanos) {
        Bounds bounds = known;
        return new Prediction(bounds.most + nanos / 1_000, nanos + (bounds.most - bounds.least) * 1_000);
    }
}
