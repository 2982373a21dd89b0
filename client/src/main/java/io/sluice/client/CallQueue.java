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
 * Gathers the calls of many threads into groups, as group commit does for a disk. A lone call goes at once. Those that
 * come while a request is under way go together when it is answered, so groups grow by themselves with the load.
 *
 * <p>No call waits long for another's request, which may be stuck or have far to go. Any thread may use this. Its lock
 * is never held while sending.
 */
final class CallQueue {
    private static final long LONGEST_DELAY = TimeUnit.MILLISECONDS.toNanos(5);

    private final Groups groups;
    private final ScheduledExecutorService timer;
    private List<Queued> queued = new ArrayList<>();
    private long oldestQueuedAt;

    /** Counts the departures. Only the latest is waited for. */
    private long departures;

    private volatile boolean busy;
    private boolean alarmIsSet;

    /**
     * A call and its try.
     *
     * @param ifUnheard runs when the request has ended, if the caller had cancelled the call after it left
     */
    record Queued(
            LeaseCall call,
            @Nullable String token,
            Duration timeout,
            Runnable ifUnheard,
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

    CallQueue(Groups groups, ScheduledExecutorService timer) {
        this.groups = groups;
        this.timer = timer;
    }

    boolean isBusy() {
        return busy;
    }

    void add(Queued call) {
        long waitedFor;
        synchronized (this) {
            if (queued.isEmpty()) {
                oldestQueuedAt = System.nanoTime();
            }
            queued.add(call);
            if (busy) {
                setAlarm();
                return;
            }
            busy = true;
            waitedFor = departures;
        }
        departAfter(waitedFor);
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void setAlarm() {
        if (!alarmIsSet) {
            alarmIsSet = true;
            timer.schedule(this::overtake, oldestQueuedAt + LONGEST_DELAY - System.nanoTime(), TimeUnit.NANOSECONDS);
        }
    }

    private void overtake() {
        long waitedFor;
        synchronized (this) {
            alarmIsSet = false;
            if (queued.isEmpty()) {
                return;
            } else if (System.nanoTime() - oldestQueuedAt < LONGEST_DELAY) {
                setAlarm();
                return;
            }
            waitedFor = departures;
        }
        departAfter(waitedFor);
    }

    /** Sends all that is queued, unless that departure has been followed by another already. */
    private void departAfter(long waitedFor) {
        List<Queued> leaving;
        synchronized (this) {
            if (waitedFor != departures) {
                return;
            }
            departures++;
            leaving = queued;
            queued = new ArrayList<>();
            leaving.removeIf(call -> call.answer().isDone());
            busy = !leaving.isEmpty();
        }
        while (!leaving.isEmpty()) {
            List<Queued> group = new ArrayList<>();
            List<Queued> others = new ArrayList<>();
            for (Queued call : leaving) {
                (group.size() < Groups.LARGEST && call.canGoWith(leaving.get(0)) ? group : others).add(call);
            }
            send(group, waitedFor + 1);
            leaving = others;
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void send(List<Queued> group, long departure) {
        Queued first = group.get(0);
        List<LeaseCall> calls = new ArrayList<>(group.size());
        group.forEach(each -> calls.add(each.call()));
        CompletableFuture<List<Answer>> sent = groups.send(calls, first.token(), first.timeout());
        if (group.size() == 1) {
            first.answer().whenComplete((answer, cancelled) -> sent.cancel(true));
        }
        sent.whenComplete((answers, cancelled) -> {
            departAfter(departure);
            for (int i = 0; answers != null && i < group.size(); i++) {
                if (!group.get(i).answer().complete(answers.get(i))) {
                    group.get(i).ifUnheard().run();
                }
            }
        });
    }
}
