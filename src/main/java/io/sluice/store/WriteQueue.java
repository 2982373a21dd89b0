package io.sluice.store;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The commands that await their commit. Any thread adds to it; only the writer takes. */
final class WriteQueue {
    /** How long a caller waits for its commit. */
    private static final Duration WRITE_TIMEOUT = Duration.ofSeconds(8);

    private static final int LARGEST_GROUP = 1_000;
    private static final int MOST_BACKGROUND = 32;

    private final BlockingQueue<Pending<?>> arrived = new LinkedBlockingQueue<>();
    private final Deque<Pending<?>> background = new ConcurrentLinkedDeque<>();
    private volatile List<Pending<?>> committing = List.of();

    /**
     * A queued command. If it times out before the writer takes it, it does not run.
     *
     * @param background whether it lets others go first, as no request is waiting for it
     */
    record Pending<T extends @Nullable Object>(
            Command<T> command, boolean background, CompletableFuture<T> future, long queuedNanos) {
        /** Returns the action that answers the caller. */
        Runnable apply(Tx tx) {
            T result = command.apply(tx);
            return () -> future.complete(result);
        }

        void fail(Throwable cause) {
            future.completeExceptionally(cause);
        }
    }

    <T extends @Nullable Object> CompletableFuture<T> add(Command<T> command, boolean background) {
        Pending<T> pending = new Pending<>(command, background, new CompletableFuture<>(), System.nanoTime());
        arrived.add(pending);
        return pending.future();
    }

    /** Waits for at least one command. Background ones come last. */
    List<Pending<?>> takeGroup() throws InterruptedException {
        committing = List.of();
        List<Pending<?>> group = new ArrayList<>();
        if (background.isEmpty()) {
            group.add(arrived.take());
        }
        arrived.drainTo(group, LARGEST_GROUP);
        group.removeIf(pending -> pending.background() && background.add(pending));
        for (int taken = 0; taken < MOST_BACKGROUND && !background.isEmpty(); taken++) {
            group.add(background.remove());
        }
        committing = List.copyOf(group);
        return group;
    }

    /** For background commands that did not fit in their group after all. */
    void putBack(List<Pending<?>> commands) {
        commands.reversed().forEach(background::addFirst);
    }

    /** Fails the commands that have timed out, and returns whether any had. This costs less than a timer for each. */
    boolean failOverdue() {
        long queuedBefore = System.nanoTime() - WRITE_TIMEOUT.toNanos();
        Predicate<Pending<?>> overdue = pending -> pending.queuedNanos() - queuedBefore < 0;
        return fail(
                Stream.concat(taken().filter(overdue), arrived.stream().takeWhile(overdue)),
                "The store did not answer in time.");
    }

    void failAll() {
        fail(Stream.concat(taken(), arrived.stream()), "Sluice is stopping.");
    }

    private Stream<Pending<?>> taken() {
        return Stream.concat(committing.stream(), background.stream());
    }

    private static boolean fail(Stream<Pending<?>> commands, String cause) {
        List<Pending<?>> failing = commands.toList();
        failing.forEach(pending -> pending.fail(new StoreUnavailableException(cause)));
        return !failing.isEmpty();
    }
}
