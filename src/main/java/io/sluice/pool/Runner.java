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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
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

    /** While calls are still connecting, steps come this often, so that the gate stays open for them. */
    private static final long CONFIRM_EVERY = Claim.SHELF_LIFE.toNanos() / 3;

    /** What all runners work with. */
    record Tools(
            Store store,
            Steps steps,
            Functions functions,
            Disk disk,
            PoolMeters meters,
            ScheduledExecutorService timer,
            Heap heap) {}

    private final String pool;
    private final Replica replica;
    private final Tools tools;

    private final Lock lock = new ReentrantLock();
    private final Dispatcher dispatcher;
    private final SendGate gate = new SendGate();
    private final Map<RunningCall, Thread> calls = new HashMap<>();
    private final List<CompletableFuture<Void>> awaitingNextStep = new ArrayList<>();
    private @Nullable Future<?> alarm;
    private long alarmAt = Times.NEVER;
    private long confirmAt = Times.NEVER;
    private long itemBytes;
    private long answerBytes;
    private int recalled;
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
        if (now >= confirmAt) {
            confirmAt = now + CONFIRM_EVERY;
            if (calls.keySet().stream().anyMatch(RunningCall::isConnecting)) {
                dispatcher.wake();
            }
        }
        countBytes();
        Plan plan = dispatcher.plan(now, hindrance());
        // The step is queued first, so that the store works while the calls are being made.
        CompletableFuture<Report> report = plan == null
                ? null
                : tools.store()
                        .writeInBackground(tools.steps()
                                .of(plan, Tx::startedNanos, () -> tools.heap().isFullOfItems(false)));
        start(starting);
        setAlarm(Math.min(dispatcher.nextDeadline(now), calls.isEmpty() ? Times.NEVER : confirmAt), now);
        if (plan != null && report != null) {
            // Those who wait want the store to show every call that was taken back.
            List<CompletableFuture<Void>> awaiting = recalled > 0 ? List.of() : List.copyOf(awaitingNextStep);
            awaitingNextStep.subList(0, awaiting.size()).clear();
            var _ = report.whenComplete((stepped, failure) -> afterStep(plan, stepped, failure, awaiting));
        }
    }

    private void start(List<Job> jobs) {
        List<Thread> threads = new ArrayList<>(jobs.size());
        for (Job job : jobs) {
            RunningCall call = new RunningCall(job, dispatcher.version(), replica, gate, tools.heap());
            threads.add(CALLERS.newThread(() -> run(call)));
            calls.put(call, threads.getLast());
        }
        if (threads.size() == 1) {
            threads.getFirst().start();
        } else if (!threads.isEmpty()) {
            // This may be the store's writer, which should get back to writing.
            Thread.startVirtualThread(() -> threads.forEach(Thread::start));
        }
    }

    private void countBytes() {
        tools.heap().addItems(dispatcher.itemBytes() - itemBytes);
        tools.heap().addAnswers(dispatcher.answerBytes() - answerBytes);
        itemBytes = dispatcher.itemBytes();
        answerBytes = dispatcher.answerBytes();
    }

    private @Nullable WaitingOn hindrance() {
        if (draining || !replica.isLive()) {
            return WaitingOn.REPLICA;
        } else if (tools.disk().isLow() && !tools.store().isShared()) {
            return WaitingOn.DISK;
        }
        Heap heap = tools.heap();
        boolean full = heap.isFullOfItems(itemBytes > Plan.MOST_BYTES / 2)
                || (answerBytes > Plan.MOST_BYTES / 2 && heap.hasWaitingAnswers());
        return full ? WaitingOn.MEMORY : null;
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

    private void run(RunningCall call) {
        long startedAt = System.nanoTime();
        Outcome outcome = call.run(tools.functions(), startedAt);
        long endedAt = System.nanoTime();
        event(() -> {
            calls.remove(call);
            recalled -= call.isRecalled() ? 1 : 0;
            dispatcher.finished(call.job, outcome, startedAt, endedAt);
            if (outcome instanceof Outcome.NotApplied refusal
                    && refusal.retryAfter().isPositive()) {
                recall(other -> other.job.backend().equals(call.job.backend()));
            }
        });
        // Only now, when the dispatcher counts the output in its place.
        call.giveRoomBack();
        tools.meters().called(pool, call.job.claim().interpret(outcome), endedAt - startedAt);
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
        long now = System.nanoTime();
        dispatcher.stepped(report, now);
        gate.confirm(report);
        confirmAt = now + CONFIRM_EVERY;
        if (report.version() != plan.version()) {
            recall(call -> !call.startedUnder(report.version()));
        }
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

    private void recall(Predicate<RunningCall> which) {
        calls.forEach((call, thread) -> {
            if (which.test(call) && call.recall()) {
                recalled++;
                thread.interrupt();
            }
        });
    }

    private static boolean isStoppedBy(BatchRow.@Nullable Cancel cancel, Job job) {
        return cancel == BatchRow.Cancel.INTERRUPT_CALLS
                || (cancel != null && job.task().terms().stop() == Terms.Stop.AT_SHUTDOWN_OR_CANCEL);
    }

    private void interrupt(Predicate<Job> which) {
        calls.forEach((call, thread) -> {
            if (which.test(call.job)) {
                thread.interrupt();
            }
        });
    }
}
