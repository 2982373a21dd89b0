package io.sluice.bench;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Any failure ends the scenario, so nothing here has a use for checked exceptions. */
final class Unchecked {
    private Unchecked() {}

    interface Action {
        void run() throws Exception;
    }

    static <T> T get(Callable<T> action) {
        try {
            return action.call();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    static void run(Action action) {
        get(() -> {
            action.run();
            return null;
        });
    }

    static void sleep(Duration time) {
        run(() -> Thread.sleep(time));
    }

    /** Runs that many numbered pieces of work, each on a thread of its own, and waits for them. */
    static void inParallel(int count, IntConsumer work) {
        CompletableFuture.allOf(IntStream.range(0, count)
                        .mapToObj(number ->
                                CompletableFuture.runAsync(() -> work.accept(number), task -> new Thread(task).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }

    /** Gives up in the end, so that a stuck system fails its scenario and does not hang the run. */
    static <T> T join(CompletableFuture<T> work) {
        return get(() -> work.get(5, TimeUnit.MINUTES));
    }
}
