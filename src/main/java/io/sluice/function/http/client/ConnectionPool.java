package io.sluice.function.http.client;

import io.sluice.function.Slot;
import java.io.IOException;
import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpHeaders;

/**
 * The connections to one origin. Their number is not limited here, since Sluice's pools already cap the calls. A
 * connection belongs to whichever thread took it off the deque.
 */
public final class ConnectionPool {
    private static final Duration LONGEST_IDLE = Duration.ofSeconds(4);

    private record Idle(Connection connection, long since) {}

    private final Dialer dialer;
    private final IdleReusePolicy reuse = new IdleReusePolicy(System.nanoTime());
    private final UnansweredConnections unanswered = new UnansweredConnections(System.nanoTime());
    private final Deque<Idle> newestFirst = new ConcurrentLinkedDeque<>();
    private final AtomicBoolean sweeping = new AtomicBoolean();

    ConnectionPool(Dialer dialer) {
        this.dialer = dialer;
    }

    public Connection take(Duration timeout) throws IOException, InterruptedException {
        for (Idle idle = newestFirst.pollFirst(); idle != null; idle = newestFirst.pollFirst()) {
            if (isFit(idle)) {
                return idle.connection;
            }
            idle.connection.close();
        }
        long now = System.nanoTime();
        unanswered.join(now);
        try {
            return dialer.dial(timeout);
        } finally {
            unanswered.leave(now);
        }
    }

    /** Makes one call on a connection from {@link #take}, then keeps or closes the connection. */
    public BackendAnswer exchange(Connection connection, ClassicHttpRequest request, int bodyBytes, Slot slot)
            throws IOException, HttpException {
        long now = System.nanoTime();
        ForwardProxy relay = dialer.relay();
        if (relay != null) {
            relay.address(request);
        }
        // A relay's connection is never reused: it may close unannounced whenever the backend closes its own.
        if (relay != null || (!reuse.isProven(now) && !reuse.wantsTrial(now))) {
            // Ask the backend to close first: that side keeps its port for a minute, and we could run out of ports.
            request.addHeader(HttpHeaders.CONNECTION, "close");
        }
        boolean isNew = connection.isNew();
        if (isNew) {
            unanswered.join(now);
        }
        try {
            BackendAnswer answer = connection.exchange(request, bodyBytes, slot);
            dialer.answered();
            return answer;
        } catch (IOException e) {
            if (!Thread.currentThread().isInterrupted() && connection.status() == null) {
                dialer.droppedCall();
                reuse.revoke(System.nanoTime());
            }
            throw e;
        } finally {
            if (isNew) {
                unanswered.leave(now);
            }
            release(connection, isNew, now);
        }
    }

    private void release(Connection connection, boolean wasNew, long began) {
        long now = System.nanoTime();
        if (!connection.isReusable()
                || dialer.relay() != null
                || unanswered.shouldMakeRoom(began, now)
                || (wasNew && unanswered.wasLetIn(began))) {
            connection.close();
        } else if (reuse.isProven(now)) {
            newestFirst.addFirst(new Idle(connection, now));
            sweepLater();
        } else if (reuse.beginTrial(now)) {
            after(Duration.ofNanos(IdleReusePolicy.TRIAL), () -> {
                reuse.endTrial(connection.isQuiet(), System.nanoTime());
                connection.close();
            });
        } else {
            connection.close();
        }
    }

    private boolean isFit(Idle idle) {
        long before = System.nanoTime();
        boolean open = idle.connection.isQuiet();
        long now = System.nanoTime();
        reuse.saw(open, before - idle.since, now);
        return open && reuse.allows(now - idle.since);
    }

    private void sweepLater() {
        if (!sweeping.get() && sweeping.compareAndSet(false, true)) {
            after(
                    unanswered.isEmpty() ? LONGEST_IDLE.dividedBy(4) : Duration.ofNanos(UnansweredConnections.OVERDUE),
                    this::sweep);
        }
    }

    private void sweep() {
        for (Idle idle = newestFirst.pollLast(); idle != null; idle = newestFirst.pollLast()) {
            long now = System.nanoTime();
            if (!unanswered.shouldMakeRoom(now, now) && isFit(idle) && now - idle.since < LONGEST_IDLE.toNanos()) {
                newestFirst.addLast(idle);
                break;
            }
            idle.connection.close();
        }
        sweeping.set(false);
        if (!newestFirst.isEmpty()) {
            sweepLater();
        }
    }

    private static void after(Duration delay, Runnable chore) {
        CompletableFuture.delayedExecutor(delay.toNanos(), TimeUnit.NANOSECONDS, Thread::startVirtualThread)
                .execute(chore);
    }
}
