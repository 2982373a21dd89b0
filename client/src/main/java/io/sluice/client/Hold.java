package io.sluice.client;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A lock or permit that renews itself until it is closed or lost. Any thread may use it.
 *
 * <p>It counts as lost as soon as Sluice says so, or when renewals have failed until only the time to stop is left.
 * A lost one is never released for you, so your work has until {@link #timeLeft} runs out.
 */
public abstract sealed class Hold implements AutoCloseable permits Lease, Permit {
    private static final String REVOKED =
            "Sluice no longer knows its lease, which has expired or was released by force.";

    final Grant grant;

    final Leases leases;
    private final Countdown countdown;
    private final List<Runnable> callbacks = new ArrayList<>();
    private final CompletableFuture<Boolean> released = new CompletableFuture<>();
    private Runnable stopRenewing = () -> {};
    private @Nullable Future<?> alarm;
    private @Nullable Interrupter work;
    private @Nullable String lostBecause;
    private String trouble = "Sluice did not answer.";
    private boolean releasing;
    private boolean lossIsKnown;

    Hold(Leases leases, Grant grant) {
        this.leases = leases;
        this.grant = grant;
        countdown = grant.countdown();
    }

    /** Reads only the clock, so it is cheap enough to ask before each step. Once false it stays false. */
    public final synchronized boolean isHeld() {
        boolean held = check();
        lossIsKnown |= !held;
        return held;
    }

    /** Throws {@link LeaseLostException} unless it is held. */
    public final void requireHeld() {
        if (!isHeld()) {
            throw loss(null);
        }
    }

    /**
     * The time until the deadline, before which Sluice grants it to nobody else, unless an admin forces it. Each renewal
     * raises it. It is zero once Sluice has said that the lease is lost, and after the release.
     */
    public final synchronized Duration timeLeft() {
        return countdown.timeLeft(System.nanoTime());
    }

    /** Runs the callback once, on a thread of its own, when this is lost or if it is already. A release is no loss. */
    public final synchronized void onLost(Runnable callback) {
        lossIsKnown = true;
        if (check()) {
            callbacks.add(callback);
        } else if (lostBecause != null) {
            leases.runCallback(callback);
        }
    }

    /** Has the calling thread interrupted if this is lost. A release on that thread clears the interrupt again. */
    public final synchronized void interruptOnLoss() {
        if (work != null) {
            throw new IllegalStateException("A thread already works under " + this + ".");
        }
        if (!releasing) {
            work = new Interrupter();
            if (lostBecause != null) {
                work.interrupt();
            }
        }
    }

    /**
     * Releases it, and returns whether it was held to the end. It never throws, and works on an interrupted thread. If
     * Sluice cannot be reached, the client keeps trying in the background until the lease has expired.
     */
    public final boolean release() {
        Duration couldLast = beginRelease();
        if (couldLast != null) {
            boolean wasHeld = couldLast.isZero() || leases.release(grant.terms(), status(), couldLast);
            endRelease(wasHeld);
        }
        return released.join();
    }

    /**
     * Releases it. So that no loss goes unnoticed, it throws {@link LeaseLostException} for one that you have not heard
     * of from {@link #isHeld}, {@link #requireHeld}, {@link #onLost} or {@link #release}.
     */
    @Override
    public void close() {
        boolean known;
        synchronized (this) {
            known = lossIsKnown;
        }
        if (!release() && !known) {
            throw loss(null);
        }
    }

    @Override
    public String toString() {
        return grant.terms().subject();
    }

    /** The backend's answer, to be reported with the release. */
    @Nullable
    Integer status() {
        return null;
    }

    final synchronized void start() {
        if (check()) {
            stopRenewing = leases.background.add(new Renewal(this, countdown.patience()));
            watchTheTime();
        }
    }

    final synchronized LeaseLostException loss(@Nullable Throwable cause) {
        return new LeaseLostException(toString(), Objects.requireNonNullElse(lostBecause, "it was released."), cause);
    }

    final synchronized long renewAt() {
        return countdown.renewAt();
    }

    final synchronized long stopAt() {
        return countdown.stopAt();
    }

    /** Takes Sluice's answer to a renewal, which is null if the lease is lost. */
    final synchronized void renewed(@Nullable Grant renewal) {
        // Another fence means that the lease was lost, and a delayed copy of its request was then granted.
        if (renewal != null && renewal.fence() == grant.fence()) {
            countdown.renewed(renewal.sentAt(), renewal.left(), System.nanoTime());
            return;
        }
        boolean held = check();
        countdown.revoke(System.nanoTime());
        if (held) {
            lose(REVOKED);
        }
    }

    final synchronized void notRenewed(String why) {
        trouble = why;
    }

    /** The client is closing, so no more renewals will be made. */
    final synchronized void abandon() {
        if (check()) {
            countdown.abandon();
            lose("the client was closed.");
        }
    }

    /** Waits until interrupted work has ended and released this. */
    final void awaitWorker(Duration atMost) {
        synchronized (this) {
            if (work == null || work.isOnThisThread()) {
                return;
            }
        }
        try {
            Threads.await(released, atMost);
        } catch (SluiceInterruptedException e) {
            // The caller is in a hurry, and the lease will expire.
        }
    }

    /** Returns how long Sluice could still keep the lease, or null if another call has begun the release. */
    private synchronized @Nullable Duration beginRelease() {
        check();
        if (work != null) {
            work.end();
        }
        if (releasing) {
            return null;
        }
        releasing = true;
        lossIsKnown = true;
        countdown.revoke(System.nanoTime());
        stopTimers();
        return REVOKED.equals(lostBecause) ? Duration.ZERO : grant.terms().ttl();
    }

    private synchronized void endRelease(boolean sluiceAgrees) {
        if (!sluiceAgrees && lostBecause == null) {
            lose(REVOKED);
        }
        leases.forget(this);
        released.complete(lostBecause == null);
    }

    /** Whether it is held, without counting as telling the holder. */
    final synchronized boolean check() {
        if (!releasing && lostBecause == null && !countdown.isHeld(System.nanoTime())) {
            lose("it could not be renewed in time. " + trouble);
        }
        return !releasing && lostBecause == null;
    }

    /** It runs on the timer, which nothing blocks, so the loss is on time even if renewals are stuck. */
    private synchronized void watchTheTime() {
        if (check()) {
            long left = countdown.stopAt() - System.nanoTime();
            alarm = leases.transport.timer.schedule(this::watchTheTime, left, TimeUnit.NANOSECONDS);
        }
    }

    private void lose(String reason) {
        lostBecause = reason;
        if (work == null) {
            leases.forget(this);
        } else {
            work.interrupt();
        }
        callbacks.forEach(leases::runCallback);
        callbacks.clear();
        stopTimers();
    }

    private void stopTimers() {
        stopRenewing.run();
        if (alarm != null) {
            alarm.cancel(false);
        }
    }
}
