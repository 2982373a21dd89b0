package io.sluice.store;

import io.micrometer.core.instrument.Timer;
import io.sluice.common.Problem;
import io.sluice.store.WriteQueue.Pending;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Group commit. Any thread queues a command; one thread takes all that are waiting and commits them together. There is
 * no timer: a lone command commits at once, and groups grow by themselves when commits are slow.
 */
final class Writer implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Writer.class);
    private static final int TRIES = 3;
    private static final long WATCH_MILLIS = 200;

    /** Background commands get this much of a transaction, so that requests and other replicas never wait long. */
    private static final long BACKGROUND_NANOS = Duration.ofMillis(10).toNanos();

    private static final long DEMAND_LASTS_NANOS = Duration.ofSeconds(2).toNanos();

    private final Engine engine;
    private final Timer commits;
    private final WriteQueue queue = new WriteQueue();
    private final ShortcutPolicy shortcuts = new ShortcutPolicy();
    private final Thread thread;
    private final ScheduledExecutorService watch = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("store-watch").daemon().factory());
    private final AtomicBoolean failedLately = new AtomicBoolean();
    private volatile boolean closed;
    private volatile long inDemandUntil = System.nanoTime();
    private boolean failing;
    private @Nullable Session session;
    private Memory memory = new Memory();

    /**
     * Until then no shortcut is taken, because a transaction of the previous connection may still commit. Taking the gate
     * alone waits for one that has passed it, and a broad commit makes one stale that is still on its way there.
     */
    private boolean hasCommittedOnThisConnection;

    private enum TxPhase {
        OPENING,
        APPLYING,
        FLUSHING,
        COMMITTING
    }

    Writer(Engine engine, Timer commits) {
        this.engine = engine;
        this.commits = commits;
        thread = Thread.ofPlatform().name("store-writer").daemon().start(this::run);
        var _ = watch.scheduleWithFixedDelay(this::failOverdue, 0, WATCH_MILLIS, TimeUnit.MILLISECONDS);
    }

    <T extends @Nullable Object> CompletableFuture<T> submit(Command<T> command, boolean background) {
        CompletableFuture<T> result = queue.add(command, background);
        // Checked after the command is queued, so that either this or close() fails it.
        if (closed) {
            queue.failAll();
        }
        return result;
    }

    boolean hasFailedSinceLastAsked() {
        return failedLately.getAndSet(false);
    }

    private void failOverdue() {
        if (queue.failOverdue()) {
            failedLately.set(true);
        }
    }

    /** A request here, or another replica, wants to write. */
    void noteDemand() {
        long until = System.nanoTime() + DEMAND_LASTS_NANOS;
        // Every request comes here, so the shared field is seldom written.
        if (until - inDemandUntil > DEMAND_LASTS_NANOS / 2) {
            inDemandUntil = until;
        }
    }

    boolean isInDemand() {
        return System.nanoTime() - inDemandUntil < 0;
    }

    private void run() {
        while (!closed) {
            List<Pending<?>> group = List.of();
            try {
                group = queue.takeGroup();
                commit(group, TRIES);
            } catch (InterruptedException stopping) {
                // Only close() interrupts.
            } catch (Throwable e) {
                // Such as running out of memory. Without this thread nothing would ever be written again.
                log.error("The store's writer failed, and goes on", e);
                disconnect();
                failUnavailable(group, e);
            }
        }
        disconnect();
    }

    private void commit(List<Pending<?>> queued, int tries) {
        List<Pending<?>> group = new ArrayList<>(queued);
        group.removeIf(pending -> pending.future().isDone());
        if (group.isEmpty()) {
            return;
        }
        long started = System.nanoTime();
        TxPhase phase = TxPhase.OPENING;
        List<Runnable> answers = new ArrayList<>(group.size());
        Plan plan = plan(group);
        Tx tx = null;
        try {
            if (session == null) {
                session = engine.openWriter();
            }
            tx = engine.begin(session, memory, plan);
            // A write that timed out at the gate must not run: its caller may since have written through another
            // replica.
            group.removeIf(pending -> pending.future().isDone());
            if (memory.othersHaveWritten) {
                memory.othersHaveWritten = false;
                noteDemand();
            }
            for (Pending<?> pending : group) {
                pending.command().announce(tx);
            }
            phase = TxPhase.APPLYING;
            apply(tx, group, answers);
            phase = TxPhase.FLUSHING;
            tx.flush();
            phase = TxPhase.COMMITTING;
            tx.committed(engine.commit(tx));
        } catch (Throwable thrown) {
            recover(group, tx, thrown instanceof SqlFailure sql ? sql.reason : thrown, phase, answers.size(), tries);
            return;
        }
        hasCommittedOnThisConnection = true;
        plan.shortcuts().forEach(shortcuts::succeeded);
        commits.record(System.nanoTime() - started, TimeUnit.NANOSECONDS);
        if (failing) {
            failing = false;
            log.info("The store takes writes again");
        }
        tx.commitActions().forEach(Writer::runQuietly);
        answers.forEach(Runnable::run);
    }

    private Plan plan(List<Pending<?>> group) {
        if (!engine.hasShortcuts() || !hasCommittedOnThisConnection) {
            return Plan.PLAIN;
        }
        Set<Shortcut> allowed = EnumSet.allOf(Shortcut.class);
        group.forEach(pending -> allowed.retainAll(pending.command().shortcuts()));
        boolean broad =
                group.stream().anyMatch(pending -> pending.command().shortcuts().isEmpty());
        return new Plan(shortcuts.choose(allowed), broad);
    }

    /** Background commands that there is no time for leave the group and go back in the queue. */
    private void apply(Tx tx, List<Pending<?>> group, List<Runnable> answers) {
        int next = 0;
        while (next < group.size() && !group.get(next).background()) {
            answers.add(group.get(next++).apply(tx));
        }
        long deadline = System.nanoTime() + BACKGROUND_NANOS;
        for (boolean first = true; next < group.size() && (first || System.nanoTime() - deadline < 0); first = false) {
            answers.add(group.get(next++).apply(tx));
        }
        List<Pending<?>> left = group.subList(next, group.size());
        queue.putBack(left);
        left.clear();
    }

    private void recover(
            List<Pending<?>> group, @Nullable Tx tx, Throwable cause, TxPhase phase, int applied, int tries) {
        boolean outage = cause instanceof SQLException e && engine.isOutage(e);
        if (tx != null && (cause instanceof Problem || cause instanceof StartOver)) {
            rollBack(tx);
        } else {
            disconnect();
        }
        if (cause instanceof StartOver unsafe) {
            log.debug("A transaction starts over without {}", unsafe.without);
            shortcuts.failed(unsafe.without);
            commit(group, tries);
            return;
        }
        boolean fateUnknown = phase == TxPhase.COMMITTING
                && !(cause instanceof SQLException refusal && engine.blamesAStatement(refusal))
                && !(outage && tx != null && tries > 1 && engine.isLost(tx));
        if (fateUnknown || (outage && tries == 1)) {
            // A commit that may have happened is never replayed.
            if (!failing) {
                failing = true;
                log.warn("The store takes no writes: {}", cause.toString());
            }
            failUnavailable(group, cause);
        } else if (outage) {
            commit(group, tries - 1);
        } else if (tx != null && tx.beganEarly()) {
            // The rows in memory may have been out of date, and so be the cause.
            shortcuts.failed(Shortcut.DECIDE_EARLY);
            commit(group, tries);
        } else if (group.size() <= 1) {
            group.forEach(pending -> pending.fail(cause));
        } else {
            // Retry the command that threw in a commit of its own. If it is not known which, halving finds it.
            int suspect = phase == TxPhase.APPLYING && cause instanceof Problem ? applied : group.size() / 2;
            commit(group.subList(0, suspect), tries);
            commit(group.subList(suspect, suspect + 1), tries);
            commit(group.subList(suspect + 1, group.size()), tries);
        }
    }

    private void failUnavailable(List<Pending<?>> group, Throwable cause) {
        failedLately.set(true);
        String reason = cause instanceof SQLException e ? engine.explain(e) : "The store could not be written.";
        group.forEach(pending -> pending.fail(new StoreUnavailableException(reason)));
    }

    private static void runQuietly(Runnable action) {
        try {
            action.run();
        } catch (RuntimeException e) {
            log.error("An action after a commit failed", e);
        }
    }

    private void rollBack(Tx tx) {
        tx.rolledBack();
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
        memory = new Memory();
        hasCommittedOnThisConnection = false;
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
        queue.failAll();
    }
}
