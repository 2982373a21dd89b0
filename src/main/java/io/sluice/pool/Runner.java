package io.sluice.pool;

import io.sluice.function.Functions;
import io.sluice.function.Outcome;
import io.sluice.function.Terms;
import io.sluice.store.Disk;
import io.sluice.store.Replica;
import io.sluice.store.Store;
import io.sluice.store.StoreUnavailableException;
import io.sluice.store.Tx;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Does the I/O that one pool's {@link Dispatcher} decides on. It has no thread of its own: each event takes the lock,
 * tells the dispatcher, and sets off the step and the calls that are then due. Each call has a virtual thread.
 */
final class Runner {
    private static final Logger log = LoggerFactory.getLogger(Runner.class);
    private static final ThreadFactory CALLERS = Thread.ofVirtual().name("call").factory();
    private static final long HEAP_FOR_ITEMS = Runtime.getRuntime().maxMemory() / 8;

    /** What all runners work with. */
    record Tools(
            Store store,
            Steps steps,
            Functions functions,
            Disk disk,
            PoolMeters meters,
            ScheduledExecutorService timer,
            AtomicLong itemBytes) {}

    private final String pool;
    private final Replica replica;
    private final Tools tools;

    private final Lock lock = new ReentrantLock();
    private final Dispatcher dispatcher;
    private final IdentityHashMap<Job, Thread> calls = new IdentityHashMap<>();
    private final List<CompletableFuture<Void>> awaitingNextStep = new ArrayList<>();
    private @Nullable Future<?> alarm;
    private long alarmAt = Times.NEVER;
    private long itemBytes;
    private boolean draining;
    private boolean closed;

    Runner(String pool, Replica replica, Tools tools) {
        this.pool = pool;
        this.replica = replica;
        this.tools = tools;
        dispatcher = new Dispatcher(pool, replica.id());
    }

    /** Returns false if this runner has closed, and another must be made. */
    boolean wake() {
        return locked(() -> {
            dispatcher.wake();
            pump();
            return !closed;
        });
    }

    /** Completes once every claim made before now has started or been given back, if this runner can tell. */
    CompletableFuture<Void> nextStep() {
        CompletableFuture<Void> stepped = new CompletableFuture<>();
        event(() -> {
            awaitingNextStep.add(stepped);
            dispatcher.wake();
        });
        return stepped;
    }

    /** Starts nothing more. The calls under way go on, unless they are of a kind that just waits. */
    void drain() {
        event(() -> {
            draining = true;
            dispatcher.withdraw(_ -> true, System.nanoTime());
            interrupt(job -> job.task().terms().stop() != Terms.Stop.NEVER);
        });
    }

    /** For a slow, regular beat. */
    void checkLease() {
        if (replica.hasLapsedFor(Claim.GRACE.minusSeconds(2))) {
            event(() -> interrupt(_ -> true));
        }
    }

    boolean hasSeen(long version) {
        return locked(() -> dispatcher.version() == version);
    }

    boolean hasCalls() {
        return locked(() -> !calls.isEmpty());
    }

    boolean isSettled() {
        return locked(dispatcher::isSettled);
    }

    /** Closes it if it has no work and no prospect of any. */
    boolean closeIfSpent() {
        return locked(() -> {
            closed |= dispatcher.isSpent();
            return closed;
        });
    }

    void close() {
        event(() -> {
            closed = true;
            interrupt(_ -> true);
        });
    }

    private void event(Runnable change) {
        locked(() -> {
            change.run();
            pump();
            return true;
        });
    }

    private <T> T locked(Supplier<T> action) {
        lock.lock();
        try {
            return action.get();
        } finally {
            lock.unlock();
        }
    }

    private void pump() {
        if (closed) {
            return;
        }
        long now = System.nanoTime();
        if (draining) {
            dispatcher.withdraw(_ -> true, now);
        }
        List<Job> starting = dispatcher.start(now);
        Plan plan = dispatcher.plan(now, hindrance());
        // The step is queued first, so that the store works while the calls are being made.
        CompletableFuture<Report> report = plan == null
                ? null
                : tools.store().writeInBackground(tools.steps().of(plan, Tx::startedNanos));
        start(starting);
        setAlarm(dispatcher.nextDeadline(now), now);
        if (plan != null && report != null) {
            List<CompletableFuture<Void>> awaiting = List.copyOf(awaitingNextStep);
            awaitingNextStep.clear();
            var _ = report.whenComplete((stepped, failure) -> afterStep(plan, stepped, failure, awaiting));
        }
    }

    private void start(List<Job> jobs) {
        List<Thread> threads = new ArrayList<>(jobs.size());
        for (Job job : jobs) {
            threads.add(CALLERS.newThread(() -> call(job)));
            calls.put(job, threads.getLast());
        }
        if (threads.size() == 1) {
            threads.getFirst().start();
        } else if (!threads.isEmpty()) {
            // This may be the store's writer, which should get back to writing.
            Thread.startVirtualThread(() -> threads.forEach(Thread::start));
        }
    }

    private @Nullable WaitingOn hindrance() {
        long allItemBytes = tools.itemBytes().addAndGet(dispatcher.itemBytes() - itemBytes);
        itemBytes = dispatcher.itemBytes();
        if (draining || !replica.isLive()) {
            return WaitingOn.REPLICA;
        } else if (tools.disk().isLow() && !tools.store().isShared()) {
            return WaitingOn.DISK;
        }
        // Pools of large items wait first, so that they leave room for the others.
        return allItemBytes > (itemBytes > Plan.MOST_BYTES / 2 ? 1 : 2) * HEAP_FOR_ITEMS ? WaitingOn.MEMORY : null;
    }

    /** An alarm that turns out early costs one idle pump, which is less than moving it for every call. */
    private void setAlarm(long at, long now) {
        if (at < alarmAt) {
            if (alarm != null) {
                alarm.cancel(false);
            }
            alarmAt = at;
            alarm = tools.timer()
                    .schedule(() -> event(() -> alarmAt = Times.NEVER), Math.max(at, now) - now, TimeUnit.NANOSECONDS);
        }
    }

    private void call(Job job) {
        long startedAt = System.nanoTime();
        // Checked at the last moment: this process may have been frozen since the dispatcher decided.
        Outcome outcome = startedAt < job.startBy() && replica.isLive() && !Thread.interrupted()
                ? tools.functions().call(job.task(), job.call())
                : new Outcome.Withdrawn();
        long endedAt = System.nanoTime();
        event(() -> {
            calls.remove(job);
            dispatcher.finished(job, outcome, startedAt, endedAt);
        });
        tools.meters().called(pool, outcome, endedAt - startedAt);
    }

    private void afterStep(
            Plan plan, @Nullable Report report, @Nullable Throwable failure, List<CompletableFuture<Void>> awaiting) {
        if (failure != null && !(failure instanceof StoreUnavailableException)) {
            log.error("A step of the pool {} failed", pool, failure);
        }
        try {
            event(
                    report == null
                            ? () -> dispatcher.stepFailed(System.nanoTime())
                            : () -> stepped(plan, report, awaiting));
        } catch (RuntimeException e) {
            // The future would swallow it.
            log.error("The runner of the pool {} failed", pool, e);
        }
    }

    private void stepped(Plan plan, Report report, List<CompletableFuture<Void>> awaiting) {
        dispatcher.stepped(report, System.nanoTime());
        if (!report.cancelled().isEmpty()) {
            interrupt(job -> isStoppedBy(report.cancelled().get(job.claim().batch()), job));
        }
        if (report.version() != plan.version() && !awaiting.isEmpty()) {
            // One more step, so that the answer shows the claims that were just given back.
            awaitingNextStep.addAll(awaiting);
            dispatcher.wake();
        } else if (report.holdsAllClaims()) {
            awaiting.forEach(stepped -> stepped.complete(null));
        }
    }

    private static boolean isStoppedBy(BatchRow.@Nullable Cancel cancel, Job job) {
        return cancel == BatchRow.Cancel.INTERRUPT_CALLS
                || (cancel != null && job.task().terms().stop() == Terms.Stop.AT_SHUTDOWN_OR_CANCEL);
    }

    private void interrupt(Predicate<Job> which) {
        calls.forEach((job, thread) -> {
            if (which.test(job)) {
                thread.interrupt();
            }
        });
    }
}
