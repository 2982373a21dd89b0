package io.sluice.client;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One thread's wait for a lock or permit. If it ends without a grant, whatever it may have been granted is released. */
final class Acquisition {
    private static final Duration LONGEST_SILENCE = Duration.ofMinutes(1);
    private static final Duration PAUSE_IF_TURNED_AWAY = Duration.ofMillis(50);
    private static final int MOST_LOST_GRANTS = 3;

    private final Leases leases;
    private final Transport transport;
    private final long waitUntil;
    private final Tries tries;
    private LeaseTerms terms;
    private long sentAt;
    private boolean granted;

    Acquisition(Leases leases, LeaseTerms terms, Duration wait, Duration retryFor) {
        this.leases = leases;
        this.terms = terms;
        transport = leases.transport;
        waitUntil = Durations.fromNow(wait);
        tries = new Tries(transport, Request.Effect.HARMLESS, null, retryFor);
    }

    /** Sits out an outage only until the wait is over. */
    Acquisition withinTheWait() {
        tries.stopAt(waitUntil);
        return this;
    }

    /** Returns a grant that is not yet due for renewal. */
    Grant run() {
        try {
            for (int lost = 0; lost < MOST_LOST_GRANTS; lost++) {
                Grant grant = awaitGrant();
                granted = true;
                // After a long wait it is not known when the TTL began, so a renewal starts it again.
                Grant fresh = isDue(grant) ? leases.renew(terms, Map.of(), tries) : grant;
                if (fresh != null && fresh.countdown().isHeld(System.nanoTime())) {
                    return fresh;
                }
                leases.release(terms, null, terms.ttl());
                granted = false;
                terms = terms.withNewLease();
            }
            throw new LeaseLostException(
                    terms.subject(), "each grant ran out before it arrived. Use a longer TTL.", null);
        } catch (RuntimeException e) {
            if (granted || tries.isInDoubt()) {
                leases.releaseIfGranted(terms);
            }
            throw e;
        }
    }

    private static boolean isDue(Grant grant) {
        return System.nanoTime() - grant.countdown().renewAt() >= 0;
    }

    private Grant awaitGrant() {
        for (boolean first = true; ; first = false) {
            Threads.checkInterrupt();
            Answer answer = first ? tryInAGroup() : null;
            if (answer == null) {
                answer = standInLine();
            }
            if (answer.status() == 201 && Grant.isIn(answer)) {
                return new Grant(terms, sentAt, answer.json());
            } else if (answer.is(terms.takenCode()) && !timeLeft().isZero()) {
                tries.reached();
                Threads.sleep(Durations.min(timeLeft(), PAUSE_IF_TURNED_AWAY));
            } else {
                tries.failed(answer);
            }
        }
    }

    /**
     * A request that waits cannot go in a group, so a busy client first asks without waiting for a key that is likely to be
     * free. That never overtakes a waiter. Returns null if the caller has to stand in line.
     */
    private @Nullable Answer tryInAGroup() {
        String key = terms.key();
        if (key == null
                || timeLeft().isZero()
                || !leases.calls.isBusy(tries.replica())
                || leases.contended.mayContain(key)) {
            return null;
        }
        Answer answer = tries.await(ask(Duration.ZERO));
        if (answer.is(terms.takenCode())) {
            leases.contended.add(key);
            return null;
        }
        return answer;
    }

    /**
     * Repeats the request now and then while it waits. The repeat takes over its place in line, so the place outlasts
     * the longest wait that Sluice allows. It also shows a frozen replica, since a live one then answers the earlier request.
     */
    private Answer standInLine() {
        Duration longest =
                transport.replicas() == 1 ? LONGEST_SILENCE : Durations.min(transport.timeout, LONGEST_SILENCE);
        Duration silence = Durations.min(tries.timeout(), longest);
        CompletableFuture<Answer> latest = ask(timeLeft());
        try {
            while (timeLeft().compareTo(silence.plusSeconds(1)) > 0 && !tries.await(latest, silence)) {
                CompletableFuture<Answer> earlier = latest;
                try {
                    // Without any wait it could go in a group, and cancelling it there releases this lease later.
                    latest = ask(timeLeft().plusMillis(1));
                    if (!tries.await(earlier, tries.timeout()) && !latest.isDone()) {
                        return transport.silence(tries.replica());
                    }
                } finally {
                    tries.cancel(earlier);
                }
                tries.reached();
                silence = Durations.min(silence.multipliedBy(2), longest);
            }
            return tries.await(latest);
        } finally {
            tries.cancel(latest);
        }
    }

    private CompletableFuture<Answer> ask(Duration wait) {
        LeaseTerms asked = terms;
        sentAt = System.nanoTime();
        return leases.calls.start(
                tries.replica(), LeaseCall.acquire(asked, wait), tries.timeout(), () -> leases.releaseLater(asked));
    }

    private Duration timeLeft() {
        return Durations.until(waitUntil);
    }
}
