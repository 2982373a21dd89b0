package io.sluice.common;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * Runs work that may go on for long without blocking. A virtual thread keeps its carrier until it blocks, and there is
 * only one carrier for each core, so a few such loops would stop every request, call and lock renewal. Here the work
 * gets a platform thread, which the operating system interrupts as it does any other.
 *
 * <p>Each piece of work has a thread of its own, so callers must limit how many run at once. The work may read the
 * request and write the response, but may not park the request.
 */
public final class LongWork {
    private static final Executor THREADS = Executors.newCachedThreadPool(
            Thread.ofPlatform().name("long-work-", 0).daemon().factory());

    public interface Computation<T extends @Nullable Object, E extends Exception> {
        T call() throws E;
    }

    public interface Action<E extends Exception> {
        void run() throws E;
    }

    private LongWork() {}

    /** Waits for the work, and returns or throws what it does. */
    @SuppressWarnings("unchecked") // The work can throw no checked exception but E.
    public static <T extends @Nullable Object, E extends Exception> T call(Computation<T, E> work) throws E {
        AuditNotes notes = AuditNotes.CURRENT.get();
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        FutureTask<T> task = new FutureTask<>(() -> {
            // A pooled thread would otherwise keep the audit notes and class loader of an earlier caller.
            AuditNotes.CURRENT.set(notes);
            Thread.currentThread().setContextClassLoader(loader);
            return work.call();
        });
        CompletableFuture.runAsync(task, THREADS).join();
        if (task.state() == Future.State.SUCCESS) {
            return task.resultNow();
        }
        if (task.exceptionNow() instanceof Error error) {
            throw error;
        }
        throw (E) task.exceptionNow();
    }

    public static <E extends Exception> void run(Action<E> action) throws E {
        call(() -> {
            action.run();
            return true;
        });
    }
}
