package io.sluice.client;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;

/** Carries the calls that threads wait for: in a group with others if it can, and otherwise alone. */
final class LeaseCalls implements AutoCloseable {
    private final Transport transport;
    private final ScheduledExecutorService timer = Threads.timer("sluice-groups");
    private final List<Route> routes = new ArrayList<>();

    /** The way to one replica. Renewals and releases have a queue of their own, so they never wait for an acquire. */
    private record Route(Groups groups, CallQueue acquires, CallQueue others) {}

    LeaseCalls(Transport transport) {
        this.transport = transport;
        for (int replica = 0; replica < transport.replicas(); replica++) {
            Groups groups = new Groups(transport, replica);
            routes.add(new Route(groups, new CallQueue(groups, timer), new CallQueue(groups, timer)));
        }
    }

    Groups groups(int replica) {
        return routes.get(replica).groups();
    }

    /** Whether other calls are on their way to that replica, with which one more might share a request. */
    boolean isBusy(int replica) {
        Route route = routes.get(replica);
        return route.acquires().isBusy() || route.others().isBusy();
    }

    CompletableFuture<Answer> start(int replica, LeaseCall call, Duration timeout) {
        return start(replica, call, timeout, () -> {});
    }

    /**
     * Starts one try, which cancelling the future abandons. It calls the token's supplier, which may block.
     *
     * @param ifUnheard runs once a try has ended that could not be stopped, because others shared its request
     */
    CompletableFuture<Answer> start(int replica, LeaseCall call, Duration timeout, Runnable ifUnheard) {
        Route route = routes.get(replica);
        if (!route.groups().takes(call) || transport.isClosed()) {
            return transport.start(replica, call.alone().get(), timeout);
        }
        CompletableFuture<Answer> answer = new CompletableFuture<>();
        CallQueue queue = call.acquires() ? route.acquires() : route.others();
        queue.add(new CallQueue.Queued(call, transport.token(), timeout, ifUnheard, answer));
        return answer;
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
