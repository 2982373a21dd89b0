package io.sluice.store;

import io.micrometer.core.instrument.Timer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Group commit. Any thread queues a command; one thread takes all that are waiting and commits them together. There is
 * no timer: a lone command commits at once, and groups grow by themselves when commits are slow.
 */
final class Writer implements AutoCloseable {
    /** How long a caller waits for its commit. */
    static final Duration PATIENCE = Duration.ofSeconds(8);

    private static final Logger log = LoggerFactory.getLogger(Writer.class);
    private static final int LARGEST_GROUP = 1_000;
    private static final int TRIES = 3;
    private static final long WATCH_MILLIS = 200;

    private final Engine engine;
    private final Timer commits;
    private final BlockingQueue<Pending<?>> queue = new LinkedBlockingQueue<>();
    private final Thread thread;
    private final ScheduledExecutorService watch = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("store-watch").daemon().factory());
    private volatile List<Pending<?>> inHand = List.of();
    private volatile boolean closed;
    private boolean failing;
    private @Nullable Session session;

    /** A queued command. If it has been given up on by the time its turn comes, it does not run. */
    private record Pending<T extends @Nullable Object>(
            Command<T> command, CompletableFuture<T> future, long queuedNanos) {
        /** Returns the action that answers the caller. */
        Runnable apply(Tx tx) {
            T result = command.apply(tx);
            return () -> future.complete(result);
        }
    }

    Writer(Engine engine, Timer commits) {
        this.engine = engine;
        this.commits = commits;
        thread = Thread.ofPlatform().name("store-writer").daemon().start(this::run);
        var _ = watch.scheduleWithFixedDelay(this::giveUpOnTheOverdue, 0, WATCH_MILLIS, TimeUnit.MILLISECONDS);
    }

    <T extends @Nullable Object> CompletableFuture<T> submit(Command<T> command, int queueLimit) {
        Pending<T> pending = new Pending<>(command, new CompletableFuture<>(), System.nanoTime());
        if (queue.size() >= queueLimit) {
            fail(List.of(pending), new StoreUnavailableException("The store has too many writes waiting."));
        } else {
            queue.add(pending);
        }
        // Looked at last, so that either this or close() sees the command.
        if (closed) {
            fail(List.of(pending), stopping());
        }
        return pending.future();
    }

    private static StoreUnavailableException stopping() {
        return new StoreUnavailableException("Sluice is stopping.");
    }

    /** One watch over all commands costs less than a timer for each. */
    private void giveUpOnTheOverdue() {
        long queuedBefore = System.nanoTime() - PATIENCE.toNanos();
        Predicate<Pending<?>> overdue = pending -> pending.queuedNanos() - queuedBefore < 0;
        Stream.concat(inHand.stream().filter(overdue), queue.stream().takeWhile(overdue))
                .toList()
                .forEach(pending ->
                        fail(List.of(pending), new StoreUnavailableException("The store did not answer in time.")));
    }

    private void run() {
        try {
            while (!closed) {
                List<Pending<?>> group = new ArrayList<>();
                group.add(queue.take());
                queue.drainTo(group, LARGEST_GROUP - 1);
                inHand = group;
                commit(group, TRIES);
                inHand = List.of();
            }
        } catch (InterruptedException stopping) {
            // Only close() interrupts.
        } finally {
            closed = true;
            disconnect();
        }
    }

    private void commit(List<Pending<?>> queued, int tries) {
        List<Pending<?>> group = new ArrayList<>(queued);
        group.removeIf(pending -> pending.future().isDone());
        if (group.isEmpty()) {
            return;
        }
        long started = System.nanoTime();
        boolean committing = false;
        List<Runnable> answers = new ArrayList<>(group.size());
        Tx tx;
        try {
            if (session == null) {
                session = engine.openWriter();
            }
            Session open = session;
            tx = engine.begin(open);
            for (Pending<?> pending : group) {
                pending.command().announce(tx);
            }
            for (Pending<?> pending : group) {
                answers.add(pending.apply(tx));
            }
            tx.flush();
            committing = true;
            engine.commit(open, tx.lastNumber());
        } catch (Throwable thrown) {
            recover(group, thrown instanceof SqlFailure failure ? failure.reason : thrown, committing, tries);
            return;
        }
        commits.record(System.nanoTime() - started, TimeUnit.NANOSECONDS);
        if (failing) {
            failing = false;
            log.info("The store takes writes again");
        }
        tx.commitActions().forEach(Writer::runQuietly);
        answers.forEach(Runnable::run);
    }

    private void recover(List<Pending<?>> group, Throwable cause, boolean committing, int tries) {
        boolean outage = cause instanceof SQLException e && engine.isOutage(e);
        if (cause instanceof SQLException) {
            disconnect();
        } else {
            rollBack();
        }
        // An error that the database reports against a statement means that it has rolled back.
        boolean fateUnknown = committing && (outage || !(cause instanceof SQLException));
        if (fateUnknown || (outage && tries == 1)) {
            // A commit whose fate is unknown is never replayed.
            if (!failing) {
                failing = true;
                log.warn("The store takes no writes: {}", cause.toString());
            }
            fail(group, new StoreUnavailableException("The store could not be written."));
        } else if (outage) {
            commit(group, tries - 1);
        } else if (group.size() == 1) {
            fail(group, cause);
        } else {
            group.forEach(pending -> commit(List.of(pending), tries));
        }
    }

    private static void fail(List<Pending<?>> group, Throwable cause) {
        group.forEach(pending -> pending.future().completeExceptionally(cause));
    }

    private static void runQuietly(Runnable action) {
        try {
            action.run();
        } catch (RuntimeException e) {
            log.error("An action after a commit failed", e);
        }
    }

    private void rollBack() {
        try {
            if (session != null) {
                session.rollBack();
            }
        } catch (SQLException e) {
            disconnect();
        }
    }

    private void disconnect() {
        Session.discard(session);
        session = null;
    }

    @Override
    public void close() {
        closed = true;
        watch.shutdownNow();
        thread.interrupt();
        try {
            thread.join(Duration.ofSeconds(10));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        fail(Stream.concat(inHand.stream(), queue.stream()).toList(), stopping());
    }
}
