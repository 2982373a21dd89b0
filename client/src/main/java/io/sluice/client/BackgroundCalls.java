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
 * Tries that are due together share a request, which counts once against that bound.
 */
final class BackgroundCalls implements AutoCloseable {
    private static final int MOST_REQUESTS = 32;
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(250);
    private static final int NOWHERE = -1;

    private final Transport transport;
    private final ScheduledExecutorService thread = Threads.timer("sluice-renewals");
    private final List<ReplicaQueue> queues = new ArrayList<>();

    BackgroundCalls(Transport transport, LeaseCalls calls) {
        this.transport = transport;
        for (int replica = 0; replica < transport.replicas(); replica++) {
            queues.add(new ReplicaQueue(calls.sender(replica)));
        }
    }

    /** Returns an action that cancels the next try, to free its memory early. */
    Runnable add(BackgroundCall task) {
        Schedule schedule = new Schedule(task);
        schedule.setAlarm(task.dueAt());
        return schedule::clearAlarm;
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }

    /** One try, from when it is queued. */
    private record Try(Schedule schedule, long latestAt) implements Comparable<Try> {
        @Override
        public int compareTo(Try other) {
            return Long.signum(latestAt - other.latestAt);
        }

        BackgroundCall task() {
            return schedule.task;
        }

        @SuppressWarnings("ReferenceEquality")
        boolean isLatest() {
            return schedule.latest == this;
        }
    }

    /** When and where one call is tried next. */
    private final class Schedule {
        final BackgroundCall task;

        @Nullable
        Try latest;

        private int lastTried = NOWHERE;
        private @Nullable Future<?> alarm;

        Schedule(BackgroundCall task) {
            this.task = task;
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
            if (task.isWanted()) {
                lastTried = lastTried == NOWHERE ? transport.preferred() : transport.moveOn(lastTried);
                latest = new Try(this, task.latestAt());
                setAlarm(Durations.fromNow(task.patience()));
                queues.get(lastTried).add(latest);
            }
        }

        void settled() {
            latest = null;
            lastTried = NOWHERE;
            if (task.isWanted()) {
                setAlarm(task.dueAt());
            } else {
                clearAlarm();
            }
        }
    }

    /** The tries that go to one replica. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private final class ReplicaQueue {
        private final GroupSender sender;
        private final Queue<Try> waiting = new PriorityQueue<>();
        private int underWay;
        private boolean aboutToStart;

        ReplicaQueue(GroupSender sender) {
            this.sender = sender;
        }

        /** The start is queued behind the other alarms that are due, so that their tries can join this one. */
        void add(Try attempt) {
            waiting.add(attempt);
            if (!aboutToStart) {
                aboutToStart = true;
                thread.execute(this::startWhatFits);
            }
        }

        private void startWhatFits() {
            aboutToStart = false;
            while (underWay < MOST_REQUESTS && !waiting.isEmpty()) {
                List<Try> tries = new ArrayList<>();
                List<LeaseCall> calls = new ArrayList<>();
                takeMostUrgent(tries, calls);
                if (!tries.isEmpty()) {
                    start(tries, calls);
                }
            }
        }

        /** Takes as many as can go in one request. */
        private void takeMostUrgent(List<Try> tries, List<LeaseCall> calls) {
            while (!waiting.isEmpty() && tries.size() < GroupSender.LARGEST) {
                Try attempt = waiting.element();
                if (attempt.isLatest() && attempt.task().isWanted()) {
                    LeaseCall call = attempt.task().call();
                    if (!calls.isEmpty() && !(sender.takes(call) && sender.takes(calls.get(0)))) {
                        return;
                    }
                    tries.add(attempt);
                    calls.add(call);
                }
                waiting.remove();
            }
        }

        private void start(List<Try> tries, List<LeaseCall> calls) {
            long sentAt = System.nanoTime();
            underWay++;
            try {
                sender.send(calls, transport.token(), timeoutFor(tries))
                        .thenAcceptAsync(answers -> answered(tries, answers, sentAt), thread);
            } catch (RuntimeException e) {
                tries.forEach(attempt -> attempt.task().failed(e));
                failed(tries);
            }
        }

        /**
         * A slow answer can still save a lease until its work must stop, which is five times its patience away. When many
         * requests are under way a try gets less, so that dead connections cannot block all new ones until it is too late.
         */
        private Duration timeoutFor(List<Try> tries) {
            Duration patience = Collections.max(
                    tries.stream().map(attempt -> attempt.task().patience()).toList());
            return patience.multipliedBy(underWay <= MOST_REQUESTS / 2 ? 5 : 3);
        }

        private void answered(List<Try> tries, List<Answer> answers, long sentAt) {
            List<Try> unsettled = new ArrayList<>();
            for (int i = 0; i < tries.size(); i++) {
                Try attempt = tries.get(i);
                if (attempt.task().settle(answers.get(i), sentAt)) {
                    attempt.schedule.settled();
                } else {
                    unsettled.add(attempt);
                }
            }
            if (unsettled.isEmpty()) {
                free();
            } else {
                failed(unsettled);
            }
        }

        /** The request still counts as under way for a moment, so that many leases do not hammer a replica that is down. */
        private void failed(List<Try> tries) {
            long now = System.nanoTime();
            Duration shortest = LONGEST_PAUSE;
            for (Try attempt : tries) {
                Duration pause = Durations.min(attempt.task().patience().dividedBy(4), LONGEST_PAUSE);
                shortest = Durations.min(shortest, pause);
                if (attempt.isLatest()) {
                    attempt.schedule.setAlarm(now + pause.toNanos());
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
