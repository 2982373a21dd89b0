package io.sluice.client;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Sends calls to one replica in one request, and gives each the answer that it would have had alone. */
final class GroupSender {
    static final int LARGEST = 100;

    private static final Duration PAUSE_IF_REFUSED = Duration.ofMinutes(1);

    private final Transport transport;
    private final int replica;
    private volatile long refusedUntil = System.nanoTime();

    GroupSender(Transport transport, int replica) {
        this.transport = transport;
        this.replica = replica;
    }

    /** Whether the call can share a request with others. */
    boolean takes(LeaseCall call) {
        return call.fitsInAGroup() && System.nanoTime() - refusedUntil >= 0;
    }

    /**
     * One try, whose future never fails. A lone call goes to its own endpoint, and only that is abandoned by cancelling the
     * future. Several must all acquire, or none.
     */
    @SuppressWarnings("FutureReturnValueIgnored")
    CompletableFuture<List<Answer>> send(List<LeaseCall> calls, @Nullable String token, Duration timeout) {
        if (calls.size() == 1) {
            CompletableFuture<Answer> sent = start(calls.get(0).alone().get(), token, timeout);
            CompletableFuture<List<Answer>> answers = sent.thenApply(List::of);
            answers.whenComplete((ended, cancelled) -> sent.cancel(true));
            return answers;
        }
        StringJoiner body = new StringJoiner(",", "{\"operations\":[", "]}");
        calls.forEach(call -> body.add(call.entry()));
        // A server that is full still lets a PATCH in.
        Request request =
                new Request(calls.get(0).acquires() ? "POST" : "PATCH", "/lock-operations", Request.Effect.HARMLESS);
        return start(request.jsonText(body.toString()), token, timeout)
                .thenCompose(whole -> isRefusalOfGroups(whole)
                        ? sendEachAlone(calls, token, timeout)
                        : CompletableFuture.completedFuture(split(whole, calls.size())));
    }

    private CompletableFuture<Answer> start(Request request, @Nullable String token, Duration timeout) {
        try {
            return transport.start(replica, request, token, timeout);
        } catch (RuntimeException e) {
            // This may be another call's thread, so the failure must reach each caller as an answer.
            return CompletableFuture.completedFuture(Answer.none(transport.url(replica), e));
        }
    }

    /** Such as from a proxy that passes on only /locks. Without this, locks would work until the client gets busy. */
    private static boolean isRefusalOfGroups(Answer whole) {
        return whole.status() >= 300 && whole.status() != 401 && !whole.isTransient();
    }

    private CompletableFuture<List<Answer>> sendEachAlone(
            List<LeaseCall> calls, @Nullable String token, Duration timeout) {
        refusedUntil = Durations.fromNow(PAUSE_IF_REFUSED);
        List<CompletableFuture<Answer>> each = calls.stream()
                .map(call -> start(call.alone().get(), token, timeout))
                .toList();
        return CompletableFuture.allOf(each.toArray(new CompletableFuture<?>[0]))
                .thenApply(all -> each.stream().map(CompletableFuture::join).toList());
    }

    private static List<Answer> split(Answer whole, int count) {
        if (!whole.isOk()) {
            return Collections.nCopies(count, whole);
        }
        List<Answer> answers = new ArrayList<>(count);
        try {
            for (Json result : whole.json().get("results").asList()) {
                int status = result.get("status").asInt();
                answers.add(
                        new Answer(whole.from(), status, result.get(status < 400 ? "grant" : "problem"), null, null));
            }
        } catch (IllegalStateException | ArithmeticException notFromSluice) {
            answers.clear();
        }
        return answers.size() == count
                ? answers
                : Collections.nCopies(count, Answer.of(whole.from(), whole.status(), ""));
    }
}
