package io.sluice.client;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The tries of one call: where the next goes, when to give up, and what the caller may then believe. */
final class Tries {
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);

    /** Sluice looks for an earlier try before it refuses a request with these, so they speak for all the tries. */
    private static final Set<Integer> CONCLUSIVE = Set.of(400, 404, 409, 413, 415);

    private final Transport transport;
    private final Request.Effect effect;
    private final @Nullable String idempotencyKey;
    private final Duration retryFor;
    private long deadline = Durations.fromNow(Durations.FOREVER);
    private int replica;
    private int failures;
    private long giveUpAt;
    private boolean inDoubt;

    Tries(Transport transport, Request.Effect effect, @Nullable String idempotencyKey, Duration retryFor) {
        this.transport = transport;
        this.effect = effect;
        this.idempotencyKey = idempotencyKey;
        this.retryFor = retryFor;
        replica = transport.preferred();
    }

    /** For a request that an earlier call has sent, and that may have taken effect then. */
    Tries inDoubt(boolean already) {
        inDoubt |= already;
        return this;
    }

    /** After that time no replica is tried a second time, however late the first failure came. */
    void stopAt(long nanoTime) {
        deadline = nanoTime;
    }

    /** Returns a success, or throws. */
    Answer send(Supplier<Request> request) {
        try {
            while (true) {
                Threads.checkInterrupt();
                Answer answer = await(transport.start(replica, request.get(), timeout()));
                if (answer.isOk()) {
                    return answer;
                }
                failed(answer);
            }
        } catch (RefusedException e) {
            throw isUnsettled()
                            && !(CONCLUSIVE.contains(e.status()) && !e.code().isEmpty())
                    ? unknown(e)
                    : e;
        } catch (RuntimeException e) {
            throw isUnsettled() ? unknown(e) : e;
        }
    }

    private boolean isUnsettled() {
        return inDoubt && effect != Request.Effect.HARMLESS;
    }

    private OutcomeUnknownException unknown(RuntimeException cause) {
        return new OutcomeUnknownException(String.valueOf(cause.getMessage()), cause, idempotencyKey);
    }

    int replica() {
        return replica;
    }

    Duration timeout() {
        boolean othersAreUntried = failures < transport.replicas() - 1;
        return othersAreUntried && effect != Request.Effect.ONCE ? transport.quickTimeout() : transport.timeout;
    }

    /** Whether a try may have taken effect without its answer saying so. */
    boolean isInDoubt() {
        return inDoubt;
    }

    Answer await(CompletableFuture<Answer> answer) {
        await(answer, Durations.FOREVER);
        return answer.join();
    }

    /** Returns whether the answer has come in that time. An interrupt abandons the try. */
    boolean await(CompletableFuture<Answer> answer, Duration atMost) {
        try {
            return Threads.await(answer, atMost);
        } catch (SluiceInterruptedException e) {
            answer.cancel(true);
            inDoubt = true;
            throw e;
        }
    }

    /** Closes the connection of a try that has not been answered. */
    void cancel(CompletableFuture<Answer> answer) {
        inDoubt |= answer.cancel(true);
    }

    /** Notes that the replica works, so that a later outage gets its full time. */
    void reached() {
        failures = 0;
    }

    /** Returns when the next try is due, or throws if there is to be none. */
    void failed(Answer answer) {
        inDoubt |= answer.leavesDoubt();
        if (transport.isClosed()) {
            throw Transport.closed();
        } else if (!answer.isTransient()) {
            throw answer.refusal();
        }
        replica = transport.moveOn(replica);
        if (failures++ == 0) {
            giveUpAt = Durations.fromNow(retryFor);
        }
        Duration left = Durations.min(Durations.until(giveUpAt), Durations.until(deadline));
        if ((inDoubt && effect == Request.Effect.ONCE) || (left.isZero() && failures >= transport.replicas())) {
            boolean refused = answer.isBusy() || answer.is("internal-server-error");
            throw refused ? answer.refusal() : new UnreachableException(answer);
        } else if (failures % transport.replicas() == 0) {
            Threads.sleep(Durations.min(left, pause(failures / transport.replicas())));
        }
    }

    /** It doubles with each round of the replicas, and is spread so that clients do not all come back at once. */
    private static Duration pause(int round) {
        long longest = Math.min(LONGEST_PAUSE.toMillis(), 25L << Math.min(round, 10));
        return Duration.ofMillis(ThreadLocalRandom.current().nextLong(longest / 2, longest));
    }
}
