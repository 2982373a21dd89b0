package io.sluice.faults.soak;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A number of calls at once that an operator changes, with the times at which each value may have been in force. */
final class Cap {
    /** A change is in force within 1 s, and a call that was sent just before that is still on its way. */
    static final long NOTICE = Duration.ofMillis(1_500).toNanos();

    private final List<Value> values = new ArrayList<>();

    private static final class Value {
        final int calls;
        final long from;
        final long setBy;
        long until = Long.MAX_VALUE;

        Value(int calls, long from, long setBy) {
            this.calls = calls;
            this.from = from;
            this.setBy = setBy;
        }
    }

    Cap(int calls) {
        values.add(new Value(calls, Long.MIN_VALUE, Long.MIN_VALUE));
    }

    /** It ends only those values whose requests can no longer arrive late. */
    synchronized void change(int calls, Asked change) {
        for (Value earlier : values) {
            if (earlier.setBy <= change.at()) {
                earlier.until = Math.min(earlier.until, change.answered() + NOTICE);
            }
        }
        values.add(new Value(calls, change.at(), change.overBy()));
    }

    synchronized int highestBetween(long from, long to) {
        return values.stream()
                .filter(value -> value.from <= to && value.until >= from)
                .mapToInt(value -> value.calls)
                .max()
                .orElseThrow();
    }
}
