package io.sluice.faults.soak;

import io.sluice.faults.Timing;
import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;

/** Sends each request to any replica, and repeats it on others until it gets an answer, as the manual tells users to. */
final class Balancer {
    private static final Duration PATIENCE = Duration.ofMillis(1_500);
    private static final Answer NO_ANSWER = new Answer(0, null, "");
    private static final int LONGEST_TEXT = 500;

    /** When each request was sent that got no answer, or a 503. */
    final Queue<Long> unanswered = new ConcurrentLinkedQueue<>();

    /** The replicas that are down or out of reach just now. */
    final Set<Integer> ailing = ConcurrentHashMap.newKeySet();

    private final List<Api> replicas;
    private final Ledger ledger;

    Balancer(List<Api> replicas, Ledger ledger) {
        this.replicas = replicas;
        this.ledger = ledger;
    }

    /** Throws if the answer has none of the {@code expected} statuses. */
    Asked ask(Request request, int... expected) {
        long first = System.nanoTime();
        for (int tries = 1; ; tries++) {
            int replica = pick();
            long sent = System.nanoTime();
            Answer answer = send(replicas.get(replica), request, PATIENCE.multipliedBy(1 + tries / 4));
            long answered = System.nanoTime();
            String line = "%s -> replica %d at %s: %d %s"
                    .formatted(cut(request), replica, Timing.onTheClock(answered), answer.status(), cut(answer.body()));
            ledger.journal.add(new Ledger.Line(sent, line));
            if (IntStream.of(expected).anyMatch(status -> status == answer.status())) {
                return new Asked(first, answered, tries == 1, answer);
            } else if (answer.status() != 0 && answer.status() != 503) {
                throw new AssertionError("An answer that the manual rules out: " + line);
            }
            unanswered.add(sent);
            Timing.pause(Duration.ofMillis(Math.min(50L * tries, 400)));
        }
    }

    /** Mostly passes over an ailing replica, or all clients would soon be waiting for it. */
    private int pick() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        while (true) {
            int replica = random.nextInt(replicas.size());
            if (!ailing.contains(replica) || random.nextInt(30) == 0) {
                return replica;
            }
        }
    }

    private static Answer send(Api replica, Request request, Duration patience) {
        Api api = new Api(replica.base(), request.headers());
        FutureTask<Answer> sending = new FutureTask<>(() -> api.send(request.method(), request.path(), request.body()));
        Thread.startVirtualThread(sending);
        try {
            return sending.get(patience.plus(request.waits()).toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            return NO_ANSWER;
        } catch (InterruptedException e) {
            throw new CancellationException("The soak is over");
        } finally {
            // This closes the connection, as a client does that gives up.
            sending.cancel(true);
        }
    }

    private static String cut(Object whole) {
        String text = whole.toString().replace('\n', ' ');
        return text.substring(0, Math.min(text.length(), LONGEST_TEXT));
    }
}
