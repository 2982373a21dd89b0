package io.sluice.client;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What a client's locks and permits share: the calls, the renewals, and the list of those that are held. */
final class Leases implements AutoCloseable {
    private static final Duration LONGEST_CLOSE = Duration.ofSeconds(5);

    final Transport transport;
    final LeaseCalls calls;
    final BackgroundCalls background;
    final ContendedKeys contended = new ContendedKeys();

    /** It grows as needed, so that a callback which blocks keeps no other holder from hearing of its loss. */
    private final ExecutorService callbacks = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            5,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            Threads.named("sluice-callback"),
            (callback, closed) -> Threads.create("sluice-callback", callback).start());

    private final DelayedTimers delayedTimers;
    private final Set<Hold> held = ConcurrentHashMap.newKeySet();
    private final Set<Loop> loops = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    Leases(Transport transport) {
        this.transport = transport;
        calls = new LeaseCalls(transport);
        background = new BackgroundCalls(transport, calls);
        delayedTimers = new DelayedTimers(transport.timer);
    }

    Grant acquire(LeaseTerms terms, Duration wait) {
        return new Acquisition(this, terms, wait, transport.retryFor).run();
    }

    /** Begins to renew it. */
    <H extends Hold> H keep(H hold) {
        held.add(hold);
        delayedTimers.add(hold);
        if (closed) {
            hold.abandon();
        }
        return hold;
    }

    void forget(Hold hold) {
        held.remove(hold);
    }

    /** Renews on the caller's thread. Returns null if the lease is lost. */
    @Nullable
    Grant renew(LeaseTerms terms, Map<String, Object> changes, Tries tries) {
        while (true) {
            long sentAt = System.nanoTime();
            Answer answer = tries.await(calls.start(tries.replica(), LeaseCall.renew(terms, changes), tries.timeout()));
            if (Grant.isIn(answer)) {
                return new Grant(terms, sentAt, answer.json());
            } else if (answer.is(Grant.LOST)) {
                return null;
            }
            tries.failed(answer);
        }
    }

    /**
     * Tries each replica once, whether or not the thread is interrupted, and then goes on in the background for as long
     * as the lease could last. Returns false only if Sluice says that the lease had been lost.
     */
    boolean release(LeaseTerms terms, @Nullable Integer status, Duration couldLast) {
        boolean inDoubt = false;
        int replica = transport.preferred();
        for (int i = 0; i < transport.replicas() && !transport.isClosed(); i++) {
            Answer answer;
            try {
                answer = calls.start(replica, LeaseCall.release(terms, status), transport.quickTimeout())
                        .join();
            } catch (RuntimeException noToken) {
                break;
            }
            if (!answer.isTransient()) {
                return inDoubt || !answer.is(Grant.LOST);
            }
            inDoubt |= answer.leavesDoubt();
            replica = transport.moveOn(replica);
        }
        background.add(new LateRelease(transport, terms, status, couldLast));
        return true;
    }

    /** Releases what an unanswered request may have been granted: now, and again in case the release overtook it. */
    void releaseIfGranted(LeaseTerms terms) {
        if (!release(terms, null, terms.ttl())) {
            releaseLater(terms);
        }
    }

    void releaseLater(LeaseTerms terms) {
        background.add(new LateRelease(transport, terms, null, terms.ttl()));
    }

    void runCallback(Runnable callback) {
        callbacks.execute(callback);
    }

    /** Starts a thread that repeats the step until it, or the client, is closed. */
    Loop loop(String subject, Runnable step) {
        Loop loop = new Loop(subject, step, loops::remove);
        loops.add(loop);
        if (closed) {
            throw Transport.closed();
        }
        loop.start();
        return loop;
    }

    /** A lease is not released for its holder, whose work may still be running. Work that is interrupted gets a moment. */
    @Override
    public void close() {
        closed = true;
        List<Loop> running = List.copyOf(loops);
        List<Hold> holds = List.copyOf(held);
        for (Loop loop : running) {
            loop.stop();
        }
        for (Hold hold : holds) {
            hold.abandon();
        }
        long until = Durations.fromNow(LONGEST_CLOSE);
        for (Loop loop : running) {
            loop.awaitEnd(Durations.until(until));
        }
        for (Hold hold : holds) {
            hold.awaitWorker(Durations.until(until));
        }
        background.close();
        calls.close();
        callbacks.shutdown();
    }
}
