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
    private final List<CallQueue> queues = new ArrayList<>();

    LeaseCalls(Transport transport) {
        this.transport = transport;
        for (int replica = 0; replica < transport.replicas(); replica++) {
            queues.add(new CallQueue(new GroupSender(transport, replica), timer));
        }
    }

    GroupSender sender(int replica) {
        return queues.get(replica).sender;
    }

    boolean isBusy(int replica) {
        return queues.get(replica).isBusy();
    }

    CompletableFuture<Answer> start(int replica, LeaseCall call, Duration timeout) {
        return start(replica, call, timeout, () -> {});
    }

    /**
     * Starts one try, which cancelling the future abandons. It calls the token's supplier, which may block.
     *
     * @param ifCancelledTooLate runs at the end of a cancelled try that went on all the same, because others shared its request
     */
    CompletableFuture<Answer> start(int replica, LeaseCall call, Duration timeout, Runnable ifCancelledTooLate) {
        if (!sender(replica).takes(call) || transport.isClosed()) {
            return sender(replica).sendAlone(call, timeout);
        }
        CompletableFuture<Answer> answer = new CompletableFuture<>();
        queues.get(replica).add(new CallQueue.Queued(call, transport.token(), timeout, ifCancelledTooLate, answer));
        return answer;
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
