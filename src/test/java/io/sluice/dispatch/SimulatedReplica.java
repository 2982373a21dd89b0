package io.sluice.dispatch;

import static io.sluice.dispatch.Simulation.MS;
import static io.sluice.dispatch.Simulation.SERVER;
import static io.sluice.dispatch.Simulation.now;

import io.sluice.dispatch.Simulation.Reaction;
import io.sluice.function.Outcome;
import io.sluice.pool.health.HealthJudge;
import io.sluice.queue.Moment;
import io.sluice.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;

/** One process of a {@link Simulation}. It does for its dispatcher what a {@link Runner} does, on the made-up clock. */
final class SimulatedReplica {
    final long id;
    final Dispatcher dispatcher;
    long cutOffUntil;
    boolean dead;

    private final Simulation sim;
    private final Random random;
    private final Store store = SERVER.bean(Store.class);
    private final SendGate gate = new SendGate();
    private final CallWatch watch = new CallWatch();
    private final List<CallWatch.UnderWay> underWay = new ArrayList<>();
    private final HealthJudge health = new HealthJudge(SERVER);
    private long alarm = Moment.NEVER;

    SimulatedReplica(Simulation sim, long id, Random random) {
        this.sim = sim;
        this.random = random;
        this.id = id;
        dispatcher = new Dispatcher(sim.pool, id);
    }

    void later(long delay, Runnable action) {
        sim.after(delay, () -> {
            if (!dead) {
                action.run();
                pump();
            }
        });
    }

    void judgeHealth() {
        health.judge(id, sim.pool, watch.read(underWay, now()), now());
    }

    void pump() {
        dispatcher.start(now()).forEach(sim.slowestConnect == 0 ? this::call : this::connect);
        StepRequest plan = dispatcher.plan(now(), null);
        if (plan != null) {
            later(random.nextLong(MS / 2), () -> step(plan));
        }
        long deadline = dispatcher.nextDeadline(now());
        if (deadline < alarm) {
            alarm = deadline;
            later(Math.max(deadline, now()) - now(), () -> alarm = alarm == deadline ? Moment.NEVER : alarm);
        }
    }

    /** Makes the checks that a {@link RunningCall} makes once it has its connection. */
    private void connect(Job job) {
        long version = dispatcher.version();
        later(random.nextLong(sim.slowestConnect), () -> {
            long closings = gate.closings();
            OptionalLong wait = gate.isOpen(version, now()) ? gate.reserve(now()) : OptionalLong.empty();
            later(wait.orElse(0), () -> {
                if (wait.isPresent()
                        && gate.isOpen(version, now())
                        && gate.closings() == closings
                        && now() < job.sendBy()) {
                    call(job);
                } else {
                    dispatcher.finished(job, new Outcome.Withdrawn(), now(), now());
                }
            });
        });
    }

    private void call(Job job) {
        long startedAt = now();
        dispatcher.sending(job, startedAt);
        if (cutOffUntil > 0) {
            later(0, () -> dispatcher.finished(job, new Outcome.Withdrawn(), startedAt, now()));
            return;
        }
        Reaction reaction = sim.receive(job);
        CallWatch.UnderWay call = new CallWatch.UnderWay(job, startedAt);
        underWay.add(call);
        later(reaction.answeredAfter(), () -> {
            underWay.remove(call);
            watch.ended(CallResult.of(job, reaction.outcome(), startedAt, now()));
            dispatcher.finished(job, reaction.outcome(), startedAt, now());
        });
    }

    private void step(StepRequest plan) {
        if (now() < cutOffUntil) {
            dispatcher.stepFailed(now());
            return;
        }
        boolean lost = random.nextDouble() < sim.lostCommits;
        // The store's clock drops the nanoseconds, and a step must be told the same moment on both clocks.
        long stepTime = now() / 1_000 * 1_000;
        StepReport report = lost && random.nextBoolean()
                ? null
                : store.write(SERVER.bean(Steps.class).of(plan, _ -> stepTime, () -> false));
        later(random.nextLong(MS / 2), () -> {
            if (lost) {
                dispatcher.stepFailed(now());
            } else {
                dispatcher.stepped(report, now());
                gate.confirm(report);
            }
        });
        if (!sim.isRunner(this)) {
            sim.wakeIfStepIsNeeded();
        }
    }
}
