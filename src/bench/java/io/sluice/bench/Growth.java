package io.sluice.bench;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Times the steps of some work at its usual size and at ten times that. A ratio of 10 is linear growth. */
final class Growth {
    static final String RATIO = ", ratio";

    private final Map<String, Double> millis = new LinkedHashMap<>();
    private final int size;

    private Growth(int size) {
        this.size = size;
    }

    static void compare(Trial trial, int usualSize, Consumer<Growth> work) {
        Headline.warmItems(trial);
        int size = trial.options().scaled(usualSize);
        // The first pass only warms the code up.
        run(trial, size, work);
        Growth usual = run(trial, size, work);
        Growth large = run(trial, 10 * size, work);
        usual.millis.forEach((step, time) -> {
            trial.record("%s, %,d, ms".formatted(step, usual.size), time);
            trial.record("%s, %,d, ms".formatted(step, large.size), large.millis.get(step));
            trial.record(step + RATIO, large.millis.get(step) / time);
        });
    }

    private static Growth run(Trial trial, int size, Consumer<Growth> work) {
        trial.site().awaitQuiet();
        Growth growth = new Growth(size);
        work.accept(growth);
        return growth;
    }

    int size() {
        return size;
    }

    void time(String step, Runnable work) {
        record(step, 1_000 * Trial.seconds(work));
    }

    void record(String step, double stepMillis) {
        millis.put(step, stepMillis);
    }

    <T> T timed(String step, Supplier<T> work) {
        AtomicReference<T> result = new AtomicReference<>();
        time(step, () -> result.set(work.get()));
        return result.get();
    }
}
