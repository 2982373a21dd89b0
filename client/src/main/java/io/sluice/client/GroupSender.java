package io.sluice.client;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Sends calls to one replica in one request, and gives each the answer that it would have had alone. */
final class GroupSender {
    static final int LARGEST = 100;

    private final Transport transport;
    private final int replica;
    private final GroupPolicy policy = new GroupPolicy(System.nanoTime());

    GroupSender(Transport transport, int replica) {
        this.transport = transport;
        this.replica = replica;
    }

    /** Whether the call can share a request with others. */
    boolean takes(LeaseCall call) {
        return call.fitsInAGroup() && policy.allowsGroups(System.nanoTime());
    }

    /**
     * One try, whose future never fails. A lone call goes to its own endpoint, and only that is abandoned by cancelling the
     * future. Several must all acquire, or none.
     */
    @SuppressWarnings("FutureReturnValueIgnored")
    CompletableFuture<List<Answer>> send(List<LeaseCall> calls, @Nullable String token, Duration timeout) {
        if (calls.size() == 1) {
            CompletableFuture<Answer> sent = watched(start(calls.get(0).alone().get(), token, timeout));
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
                .thenCompose(whole -> answersTo(calls, whole, token, timeout));
    }

    /** One try of a call that goes in no group. It calls the token's supplier, and throws if the try cannot be made. */
    CompletableFuture<Answer> sendAlone(LeaseCall call, Duration timeout) {
        return watched(transport.start(replica, call.alone().get(), timeout));
    }

    /** Tells the policy if Sluice answers that lone call. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private CompletableFuture<Answer> watched(CompletableFuture<Answer> sent) {
        sent.thenAccept(answer -> {
            if (answer.isFromSluice()) {
                policy.loneCallAnswered(System.nanoTime());
            }
        });
        return sent;
    }

    private CompletableFuture<List<Answer>> answersTo(
            List<LeaseCall> calls, Answer whole, @Nullable String token, Duration timeout) {
        List<Answer> results = resultsIn(whole);
        if (results.size() == calls.size()) {
            policy.groupAnswered();
            return CompletableFuture.completedFuture(results);
        }
        // Sluice would answer an outage or a bad token in the same way for each call alone.
        boolean appliesToEach = whole.isTransient() || (whole.status() == 401 && whole.isFromSluice());
        if (!appliesToEach) {
            policy.groupRefused(System.nanoTime());
            return sendEachAlone(calls, token, timeout);
        }
        if (!whole.isFromSluice()) {
            policy.groupFailed();
        }
        return CompletableFuture.completedFuture(Collections.nCopies(calls.size(), whole));
    }

    private CompletableFuture<Answer> start(Request request, @Nullable String token, Duration timeout) {
        try {
            return transport.start(replica, request, token, timeout);
        } catch (RuntimeException e) {
            // This may be another call's thread, so the failure must reach each caller as an answer.
            return CompletableFuture.completedFuture(Answer.none(transport.url(replica), e));
        }
    }

    private CompletableFuture<List<Answer>> sendEachAlone(
            List<LeaseCall> calls, @Nullable String token, Duration timeout) {
        List<CompletableFuture<Answer>> each = calls.stream()
                .map(call -> start(call.alone().get(), token, timeout))
                .toList();
        return CompletableFuture.allOf(each.toArray(new CompletableFuture<?>[0]))
                .thenApply(all -> each.stream().map(CompletableFuture::join).toList());
    }

    /** Empty unless it is Sluice's list of results. */
    private static List<Answer> resultsIn(Answer whole) {
        try {
            return whole.json().get("results").asList(result -> {
                int status = result.get("status").asInt();
                return new Answer(whole.from(), status, result.get(status < 400 ? "grant" : "problem"), null, null);
            });
        } catch (IllegalStateException | ArithmeticException notFromSluice) {
            return List.of();
        }
    }
}
