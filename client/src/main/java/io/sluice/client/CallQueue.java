package io.sluice.client;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the calls of many threads to one replica into groups, as group commit does for a disk. A lone call goes at once.
 * Those that come while a request is under way go together when it is answered, so groups grow by themselves with the load.
 *
 * <p>No call waits long for another's request, which may be stuck or have far to go. Any thread may use this. Its lock
 * is never held while sending.
 */
final class CallQueue {
    private static final long LONGEST_DELAY = TimeUnit.MILLISECONDS.toNanos(5);

    final GroupSender sender;

    private final ScheduledExecutorService timer;
    private final Lane acquires = new Lane();

    /** Kept apart, so that they never wait for an acquire. */
    private final Lane renewalsAndReleases = new Lane();

    /** Set while a group's answers are handed out. New calls then wait, or the first thread to wake would go alone. */
    private boolean handingOutAnswers;

    private boolean alarmIsSet;

    private static final class Lane {
        List<Queued> queued = new ArrayList<>();
        long overdueAt;

        /** The latest request, which the queued calls wait for. An earlier one may still be unanswered. */
        @Nullable
        List<Queued> underWay;
    }

    /**
     * A call and its try.
     *
     * @param ifCancelledTooLate runs when the request has ended, if the caller had cancelled the call after it left
     */
    record Queued(
            LeaseCall call,
            @Nullable String token,
            Duration timeout,
            Runnable ifCancelledTooLate,
            CompletableFuture<Answer> answer) {
        boolean canGoWith(Queued other) {
            return Objects.equals(token, other.token) && timeout.equals(other.timeout);
        }

        /** The token is a secret. */
        @Override
        public String toString() {
            return call.toString();
        }
    }

    CallQueue(GroupSender sender, ScheduledExecutorService timer) {
        this.sender = sender;
        this.timer = timer;
    }

    /** Whether other calls are on their way, with which one more might share a request. */
    synchronized boolean isBusy() {
        return handingOutAnswers || acquires.underWay != null || renewalsAndReleases.underWay != null;
    }

    void add(Queued call) {
        synchronized (this) {
            Lane lane = laneOf(call);
            if (lane.queued.isEmpty()) {
                lane.overdueAt = System.nanoTime() + LONGEST_DELAY;
            }
            lane.queued.add(call);
            if (handingOutAnswers) {
                return;
            }
        }
        sendWhatMayGo();
    }

    private Lane laneOf(Queued call) {
        return call.call().acquires() ? acquires : renewalsAndReleases;
    }

    private void sendWhatMayGo() {
        List<List<Queued>> leaving = new ArrayList<>();
        synchronized (this) {
            takeWhatMayGo(renewalsAndReleases, leaving);
            takeWhatMayGo(acquires, leaving);
        }
        leaving.forEach(this::send);
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void takeWhatMayGo(Lane lane, List<List<Queued>> leaving) {
        if (lane.queued.isEmpty()) {
            return;
        }
        long left = lane.overdueAt - System.nanoTime();
        if (lane.underWay == null || left <= 0) {
            for (List<Queued> group : inGroups(lane.queued)) {
                leaving.add(group);
                lane.underWay = group;
            }
            lane.queued = new ArrayList<>();
        } else if (!alarmIsSet) {
            alarmIsSet = true;
            timer.schedule(this::onAlarm, left, TimeUnit.NANOSECONDS);
        }
    }

    private void onAlarm() {
        synchronized (this) {
            alarmIsSet = false;
        }
        sendWhatMayGo();
    }

    /** Leaves out the calls that were cancelled. */
    private static List<List<Queued>> inGroups(List<Queued> calls) {
        List<List<Queued>> groups = new ArrayList<>();
        for (Queued call : calls) {
            if (!call.answer().isDone()) {
                groupFor(call, groups).add(call);
            }
        }
        return groups;
    }

    private static List<Queued> groupFor(Queued call, List<List<Queued>> groups) {
        for (List<Queued> group : groups) {
            if (group.size() < GroupSender.LARGEST && call.canGoWith(group.get(0))) {
                return group;
            }
        }
        groups.add(new ArrayList<>());
        return groups.get(groups.size() - 1);
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void send(List<Queued> group) {
        Queued first = group.get(0);
        List<LeaseCall> calls = group.stream().map(Queued::call).toList();
        CompletableFuture<List<Answer>> sent = sender.send(calls, first.token(), first.timeout());
        if (group.size() == 1) {
            first.answer().whenComplete((answer, cancelled) -> sent.cancel(true));
        }
        sent.whenComplete((answers, cancelled) -> ended(group, answers == null ? List.of() : answers));
    }

    @SuppressWarnings("ReferenceEquality")
    private void ended(List<Queued> group, List<Answer> answers) {
        synchronized (this) {
            Lane lane = laneOf(group.get(0));
            if (lane.underWay == group) {
                lane.underWay = null;
            }
            handingOutAnswers |= group.size() > 1;
        }
        for (int i = 0; i < answers.size(); i++) {
            if (!group.get(i).answer().complete(answers.get(i))) {
                group.get(i).ifCancelledTooLate().run();
            }
        }
        synchronized (this) {
            handingOutAnswers = false;
        }
        sendWhatMayGo();
    }
}
