package io.sluice.client.cli;

import io.sluice.client.Lease;
import io.sluice.client.LockRequest;
import io.sluice.client.SluiceInterruptedException;
import io.sluice.client.cli.Signals.Signal;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs one command under a lease, and sees to it that its tree never outlives that lease. One thread does all the work.
 * Others only wake it: for a signal, the command's end, or the lease's loss.
 */
final class LockedCommand implements AutoCloseable {
    private static final List<String> PASSED_ON = List.of("INT", "TERM", "HUP", "USR1");
    private static final Duration MOST_TIME_TO_STOP = Duration.ofSeconds(10);
    private static final Duration MOST_TIME_TO_KILL = Duration.ofSeconds(2);
    private static final Duration GRACE_FOR_LEFTOVERS = Duration.ofSeconds(5);
    private static final Duration GRACE_IF_FORCED = Duration.ofMillis(500);
    private static final Duration MOMENT = Duration.ofMillis(50);

    private final Terminal terminal;
    private final Duration ttl;
    private final boolean leavesChildren;
    private final Duration tick;
    private final ProcessTree tree = new ProcessTree();
    private final Watchdog watchdog = new Watchdog(tree);
    private final GroupWitness witness = new GroupWitness();

    /** An empty entry only wakes the thread. */
    private final BlockingQueue<Optional<Signal>> events = new LinkedBlockingQueue<>();

    private @Nullable Thread standingInLine;
    private boolean askedToStop;

    /** When the tree is killed unless the lease is renewed, by {@link System#nanoTime}. */
    private long killAt = System.nanoTime();

    LockedCommand(Terminal terminal, Duration ttl, boolean leavesChildren) throws IOException {
        this.terminal = terminal;
        this.ttl = ttl;
        this.leavesChildren = leavesChildren;
        tick = Durations.min(ttl.dividedBy(20), Duration.ofMillis(500));
    }

    /** A signal ends the wait, and gives up the place in line. */
    Lease acquire(LockRequest request) {
        setStandingInLine(Thread.currentThread());
        Signals.handle(PASSED_ON, this::onSignal);
        try {
            return request.timeToStop(Durations.min(ttl.dividedBy(4), MOST_TIME_TO_STOP))
                    .acquire();
        } catch (SluiceInterruptedException e) {
            throw notStarted(events.remove().orElseThrow());
        } finally {
            setStandingInLine(null);
            Thread.interrupted();
        }
    }

    private synchronized void setStandingInLine(@Nullable Thread thread) {
        standingInLine = thread;
    }

    private synchronized void onSignal(Signal signal) {
        events.add(Optional.of(signal));
        if (standingInLine != null) {
            standingInLine.interrupt();
        }
    }

    private static Failure notStarted(Signal signal) {
        return new Failure(Exit.bySignal(signal.number()), "Got " + signal.name() + ". The command was not started.");
    }

    /** Returns the command's exit status, or throws {@link LeaseLostException}. */
    int run(Lease lease, List<String> command) throws IOException, InterruptedException {
        Process process = start(lease, command);
        while (process.isAlive() && isCovered(lease)) {
            awaitEvent(lease, process, tick);
        }
        if (!leavesChildren) {
            awaitLeftovers(lease, process);
        }
        if (!isCovered(lease)) {
            stopForLoss(lease, process);
            lease.requireHeld();
            throw new Failure(Exit.LOST, "The command was stopped, since sluice itself was held up for too long.");
        }
        watchdog.dismiss();
        if (!lease.release()) {
            lease.requireHeld();
        }
        return process.waitFor();
    }

    private Process start(Lease lease, List<String> command) throws IOException, InterruptedException {
        Process process;
        try {
            watchdog.awaitReady();
            if (!events.isEmpty()) {
                throw notStarted(events.remove().orElseThrow());
            }
            followRenewal(lease);
            lease.requireHeld();
            process = tree.start(command, Map.of("SLUICE_FENCE", Long.toString(lease.fence())));
        } catch (IOException | RuntimeException e) {
            lease.release();
            throw e;
        }
        Runnable wake = () -> events.add(Optional.empty());
        lease.onLost(wake);
        // A command that ends at once is spared a search.
        if (!process.waitFor(MOMENT.toMillis(), TimeUnit.MILLISECONDS)) {
            var unused = process.onExit().thenRun(wake);
            tree.adopt(process);
            watchdog.feed(killAt);
        }
        return process;
    }

    /** Once the watchdog's time has come it may have acted, whatever became of the lease. */
    private boolean isCovered(Lease lease) {
        return lease.isHeld() && System.nanoTime() - killAt < 0;
    }

    /** Moves the watchdog's deadline if the lease's has moved, and returns whether it had. */
    private boolean followRenewal(Lease lease) throws IOException, InterruptedException {
        Duration timeToKill = Durations.min(ttl.dividedBy(8), MOST_TIME_TO_KILL);
        long renewed = System.nanoTime() + lease.timeLeft().minus(timeToKill).toNanos();
        if (renewed - killAt < MOMENT.toNanos()) {
            return false;
        }
        killAt = renewed;
        watchdog.feed(killAt);
        return true;
    }

    private void awaitEvent(Lease lease, Process process, Duration atMost) throws IOException, InterruptedException {
        Optional<Signal> event = events.poll(atMost.toNanos(), TimeUnit.NANOSECONDS);
        if (isCovered(lease) && (followRenewal(lease) || !watchdog.isAlive())) {
            // The watchdog also learns of new processes, in case they shed their mark later.
            tree.search();
            watchdog.feed(killAt);
        }
        if (event != null && event.isPresent()) {
            passOn(event.get(), process);
        }
    }

    private void passOn(Signal signal, Process process) throws IOException, InterruptedException {
        boolean groupHasIt = witness.alsoGot(signal);
        askedToStop |= signal.asksToStop();
        if (!signal.asksToStop()) {
            if (!groupHasIt && process.isAlive()) {
                Signals.send(signal, process);
            }
        } else if (groupHasIt) {
            tree.signalOtherGroups(signal.name());
        } else {
            tree.signal(signal.name());
        }
    }

    /** The lock covers what the command left behind. That is ended only if somebody has asked for a stop. */
    private void awaitLeftovers(Lease lease, Process process) throws IOException, InterruptedException {
        long tellAt = System.nanoTime() + MOMENT.toNanos();
        boolean told = false;
        while (isCovered(lease) && tree.search()) {
            if (askedToStop) {
                askedToStop = false;
                terminate(lease, process, GRACE_FOR_LEFTOVERS);
                continue;
            } else if (!told && System.nanoTime() - tellAt > 0) {
                told = true;
                terminal.warn("The command has ended. The lock is kept until these processes of its do: " + tree.ids());
            }
            awaitEvent(lease, process, told ? tick : MOMENT);
        }
    }

    /** It says nothing until the tree is dealt with, since a write to stderr can block. */
    private void stopForLoss(Lease lease, Process process) throws IOException, InterruptedException {
        if (!terminate(lease, process, ttl)) {
            terminal.warn("These processes of the command could not be killed: " + tree.ids());
        }
    }

    /** Sends TERM, and KILL when the grace or the lease runs out. Returns whether the tree is gone. */
    private boolean terminate(Lease lease, Process process, Duration grace) throws IOException, InterruptedException {
        long start = System.nanoTime();
        tree.signal("TERM");
        while (System.nanoTime() - killAt < 0 && tree.search()) {
            Duration allowed = lease.timeLeft().isZero() ? GRACE_IF_FORCED : grace;
            if (System.nanoTime() - start >= allowed.toNanos()) {
                break;
            }
            awaitEvent(lease, process, MOMENT);
        }
        return tree.kill();
    }

    /** After a fault, this has the watchdog kill the tree. The lease is then left to expire. */
    @Override
    public void close() throws IOException {
        witness.close();
        watchdog.close();
    }
}
