package io.sluice.client;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Makes a client's renewals and late releases. One thread owns all the state here, and never waits for an answer.
 *
 * <p>A try that stays unanswered is left running while the next replica is tried too, so a slow replica can still save
 * the lease, and a frozen one cannot lose it. Each replica has its own bound on requests, so a frozen one fills only that.
 * Tries that are due together share a request, which takes one place however many it carries.
 */
final class Errands implements AutoCloseable {
    private static final int AT_ONCE = 32;
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(250);
    private static final int NOWHERE = -1;

    private final Transport transport;
    private final ScheduledExecutorService thread = Threads.timer("sluice-renewals");
    private final List<Lane> lanes = new ArrayList<>();

    Errands(Transport transport, LeaseCalls calls) {
        this.transport = transport;
        for (int replica = 0; replica < transport.replicas(); replica++) {
            lanes.add(new Lane(calls.groups(replica)));
        }
    }

    /** Returns what frees the errand's memory once it is no longer wanted. */
    Runnable add(Errand errand) {
        Progress progress = new Progress(errand);
        progress.setAlarm(errand.dueAt());
        return progress::clearAlarm;
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }

    /** One try, from when it is queued. */
    private record Turn(Progress progress, long latestAt) implements Comparable<Turn> {
        @Override
        public int compareTo(Turn other) {
            return Long.signum(latestAt - other.latestAt);
        }

        Errand errand() {
            return progress.errand;
        }

        @SuppressWarnings("ReferenceEquality")
        boolean isLatest() {
            return progress.latest == this;
        }
    }

    private final class Progress {
        final Errand errand;

        @Nullable
        Turn latest;

        private int lastTried = NOWHERE;
        private @Nullable Future<?> alarm;

        Progress(Errand errand) {
            this.errand = errand;
        }

        synchronized void setAlarm(long at) {
            clearAlarm();
            alarm = thread.schedule(this::queueTry, at - System.nanoTime(), TimeUnit.NANOSECONDS);
        }

        synchronized void clearAlarm() {
            if (alarm != null) {
                alarm.cancel(false);
            }
        }

        private void queueTry() {
            if (errand.isWanted()) {
                lastTried = lastTried == NOWHERE ? transport.preferred() : transport.moveOn(lastTried);
                latest = new Turn(this, errand.latestAt());
                setAlarm(Durations.fromNow(errand.patience()));
                lanes.get(lastTried).add(latest);
            }
        }

        void settled() {
            latest = null;
            lastTried = NOWHERE;
            if (errand.isWanted()) {
                setAlarm(errand.dueAt());
            } else {
                clearAlarm();
            }
        }
    }

    /** The tries that go to one replica. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private final class Lane {
        private final Groups groups;
        private final Queue<Turn> waiting = new PriorityQueue<>();
        private int underWay;
        private boolean aboutToStart;

        Lane(Groups groups) {
            this.groups = groups;
        }

        /** The start is queued behind the other alarms that are due, so that their tries can join this one. */
        void add(Turn turn) {
            waiting.add(turn);
            if (!aboutToStart) {
                aboutToStart = true;
                thread.execute(this::startWhatFits);
            }
        }

        private void startWhatFits() {
            aboutToStart = false;
            while (underWay < AT_ONCE && !waiting.isEmpty()) {
                List<Turn> turns = new ArrayList<>();
                List<LeaseCall> calls = new ArrayList<>();
                takeMostUrgent(turns, calls);
                if (!turns.isEmpty()) {
                    start(turns, calls);
                }
            }
        }

        /** Takes as many as can go in one request. */
        private void takeMostUrgent(List<Turn> turns, List<LeaseCall> calls) {
            while (!waiting.isEmpty() && turns.size() < Groups.LARGEST) {
                Turn turn = waiting.element();
                if (turn.isLatest() && turn.errand().isWanted()) {
                    LeaseCall call = turn.errand().call();
                    if (!calls.isEmpty() && !(groups.takes(call) && groups.takes(calls.get(0)))) {
                        return;
                    }
                    turns.add(turn);
                    calls.add(call);
                }
                waiting.remove();
            }
        }

        private void start(List<Turn> turns, List<LeaseCall> calls) {
            long sentAt = System.nanoTime();
            underWay++;
            try {
                groups.send(calls, transport.token(), timeoutFor(turns))
                        .thenAcceptAsync(answers -> answered(turns, answers, sentAt), thread);
            } catch (RuntimeException e) {
                turns.forEach(turn -> turn.errand().failed(e));
                failed(turns);
            }
        }

        /**
         * A slow answer can save a lease until its stop, five times its patience away. When places are scarce a try
         * gets less, so that dead connections cannot take them all until it is too late.
         */
        private Duration timeoutFor(List<Turn> turns) {
            Duration patience = Collections.max(
                    turns.stream().map(turn -> turn.errand().patience()).toList());
            return patience.multipliedBy(underWay <= AT_ONCE / 2 ? 5 : 3);
        }

        private void answered(List<Turn> turns, List<Answer> answers, long sentAt) {
            List<Turn> unsettled = new ArrayList<>();
            for (int i = 0; i < turns.size(); i++) {
                Turn turn = turns.get(i);
                if (turn.errand().settle(answers.get(i), sentAt)) {
                    turn.progress.settled();
                } else {
                    unsettled.add(turn);
                }
            }
            if (unsettled.isEmpty()) {
                free();
            } else {
                failed(unsettled);
            }
        }

        /** The place stays taken for a moment, so that many leases do not hammer a replica that is down. */
        private void failed(List<Turn> turns) {
            long now = System.nanoTime();
            Duration shortest = LONGEST_PAUSE;
            for (Turn turn : turns) {
                Duration pause = Durations.min(turn.errand().patience().dividedBy(4), LONGEST_PAUSE);
                shortest = Durations.min(shortest, pause);
                if (turn.isLatest()) {
                    turn.progress.setAlarm(now + pause.toNanos());
                }
            }
            thread.schedule(this::free, shortest.toNanos(), TimeUnit.NANOSECONDS);
        }

        private void free() {
            underWay--;
            startWhatFits();
        }
    }
}
