package io.sluice.dispatch;

import static io.sluice.dispatch.Simulation.COOLDOWN;
import static io.sluice.dispatch.Simulation.SECOND;
import static io.sluice.dispatch.Simulation.now;

import io.sluice.dispatch.Simulation.Reaction;
import io.sluice.dispatch.Simulation.Sent;
import io.sluice.function.Outcome;
import io.sluice.function.Reply;
import io.sluice.function.Terms;
import io.sluice.function.http.Answers;
import io.sluice.function.run.Inquiring;
import io.sluice.queue.BatchId;
import io.sluice.queue.ItemIds;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** A bank that misbehaves as real ones do, and keeps its own record of whom it has paid. */
final class SimulatedBank implements Simulation.FakeBackend {
    private static final Outcome LOST = new Outcome.MaybeApplied(Reply.NONE, "lost", true, true);
    private static final Outcome COME_BACK =
            new Outcome.NotApplied(new Reply(429, null, false), "429", true, Duration.ofMillis(400));

    private final Random random;
    private final Answers answers;
    private final long slowest;
    private final Map<Long, Integer> payments = new HashMap<>();
    private final Set<Long> answeredUnclearly = new HashSet<>();
    private final Map<String, Long> busyWithKeyUntil = new HashMap<>();
    private final Set<String> rejectedKeys = new HashSet<>();
    private final Set<Long> rejected = new HashSet<>();
    private final Map<Long, Long> pendingUntil = new HashMap<>();
    private long findsNothingUntil;

    SimulatedBank(Random random, Answers answers, long slowest) {
        this.random = random;
        this.answers = answers;
        this.slowest = slowest;
    }

    int timesPaid(long item) {
        return payments.getOrDefault(item, 0);
    }

    boolean leftInDoubt(long item) {
        return answeredUnclearly.contains(item);
    }

    /** As a gateway does that has lost its route. */
    void findNothingFor(long time) {
        findsNothingUntil = now() + time;
    }

    @Override
    public Reaction react(Job job, List<Sent> open) {
        long time = 1 + random.nextLong(slowest);
        if (!job.claim().purpose().sendsItem()) {
            return lookUp(job, time);
        }
        Long busyUntil = busyWithKeyUntil.get(job.call().idempotencyKey());
        if (busyUntil != null && job.claim().effect() == Terms.Effect.IDEMPOTENT) {
            return new Reaction(now() < busyUntil ? answer(409, "") : answer(200, "SETTLED"), time);
        }
        if (rejectedKeys.contains(job.call().idempotencyKey()) && job.claim().effect() == Terms.Effect.IDEMPOTENT) {
            return new Reaction(answer(200, "REJECTED"), time);
        }
        long goesOn = time / 2 + COOLDOWN * 2 / 3 - 1;
        if (Inquiring.inquiryOf(job.function()) != null && random.nextInt(5) == 0) {
            pendingUntil.put(job.claim().item(), now() + random.nextLong(SECOND));
            Reaction accepted =
                    unclear(job, new Reaction(new Outcome.Undecided(new Reply(202, null, false), "202"), time));
            return random.nextInt(3) == 0 ? reject(job, accepted) : pay(job, accepted);
        }
        return switch (random.nextInt(40)) {
            case 0, 1 -> new Reaction(answer(429, ""), time);
            case 2 -> new Reaction(COME_BACK, time);
            case 3 -> new Reaction(answer(400, ""), time);
            case 4 -> reject(job, new Reaction(answer(200, "REJECTED"), time));
            case 5 -> reject(job, new Reaction(answer(500, "REJECTED"), time));
            case 6 -> new Reaction(new Outcome.NeverSent("refused"), 1, 0);
            case 7 -> unclear(job, new Reaction(answer(500, ""), time));
            case 8 -> pay(job, unclear(job, new Reaction(answer(500, ""), time)));
            case 9 -> pay(job, unclear(job, new Reaction(answer(200, "PENDING"), time)));
            case 10 -> pay(job, unclear(job, new Reaction(answer(408, ""), time / 2, goesOn)));
            case 11 -> pay(job, unclear(job, new Reaction(answer(504, ""), time / 2, goesOn)));
            case 12 -> pay(job, unclear(job, new Reaction(LOST, time / 2, goesOn)));
            default -> pay(job, new Reaction(answer(200, "SETTLED"), time));
        };
    }

    /** While a payment is pending, an earlier rejection under its reference is still shown. */
    private Reaction lookUp(Job job, long time) {
        long item = ItemIds.of(
                BatchId.parse(job.call().batch()).number(), job.call().index());
        Reply found = new Reply(200, null, false);
        boolean pending = now() < pendingUntil.getOrDefault(item, 0L);
        if (random.nextInt(10) == 0) {
            return new Reaction(LOST, time / 2, time / 2 + COOLDOWN / 2);
        } else if (job.claim().purpose() == Purpose.PROBE) {
            return new Reaction(new Outcome.Succeeded(found), time);
        } else if (now() < findsNothingUntil || (timesPaid(item) == 0 && !rejected.contains(item))) {
            return new Reaction(new Outcome.Undecided(new Reply(404, null, false), "404"), time);
        } else if (timesPaid(item) > 0 && !pending) {
            return new Reaction(new Outcome.Succeeded(found), time);
        }
        return new Reaction(
                rejected.contains(item)
                        ? new Outcome.Refused(found, "rejected")
                        : new Outcome.Undecided(found, "pending"),
                time);
    }

    private Reaction reject(Job job, Reaction reaction) {
        rejected.add(job.claim().item());
        rejectedKeys.add(job.call().idempotencyKey());
        return reaction;
    }

    private Outcome answer(int status, String word) {
        return answers.judge(status, "{\"status\": \"" + word + "\"}");
    }

    private Reaction unclear(Job job, Reaction reaction) {
        answeredUnclearly.add(job.claim().item());
        return reaction;
    }

    private Reaction pay(Job job, Reaction reaction) {
        payments.merge(job.claim().item(), 1, Integer::sum);
        busyWithKeyUntil.put(job.call().idempotencyKey(), now() + reaction.working());
        return reaction;
    }
}
