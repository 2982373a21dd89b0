package io.sluice.dispatch;

import io.sluice.function.Outcome;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Decides how many items a step claims, and from which batches. It does no I/O and changes nothing.
 *
 * <p>Where calls are quick, waiting for a commit between them would leave slots idle. Items are then claimed ahead, up
 * to twice each cap. That is not done otherwise, since each claim is an item that a crash could leave unknown.
 *
 * @param claimsAhead whether the pool's calls are quick on the whole
 * @param quickBatches those whose calls were all quick
 */
record ClaimPlanner(
        StepRequest request, StepReport.Budget budget, long now, boolean claimsAhead, Set<Long> quickBatches) {
    /** The backend of a task that a plug-in is still preparing. Nothing is claimed for it. */
    static final String PREPARING = "a function that is being prepared";

    private static final int MOST_CLAIMS = 1_000;

    /** Under a rate, an item is claimed this long before it may start. */
    private static final long RATE_HORIZON = Duration.ofMillis(50).toNanos();

    /**
     * A batch that has items ready.
     *
     * @param claimed how many of its items are claimed already, by any replica
     * @param bytes the most heap that one of its calls takes
     */
    record Candidate(
            long batch,
            int priority,
            int cap,
            int claimed,
            int waiting,
            int bytes,
            String backend,
            boolean mayPauseSoon) {}

    static ClaimPlanner of(StepRequest request, StepReport.Budget budget, long now, Duration quickCall) {
        Set<Long> quick = new HashSet<>();
        Set<Long> slow = new HashSet<>();
        int quickCalls = 0;
        for (CallResult result : request.results()) {
            boolean wasQuick = result.endedAt() - result.startedAt() < quickCall.toNanos()
                    && !(result.outcome() instanceof Outcome.Withdrawn);
            (wasQuick ? quick : slow).add(result.claim().batch());
            quickCalls += wasQuick ? 1 : 0;
        }
        quick.removeAll(slow);
        return new ClaimPlanner(
                request, budget, now, 2 * quickCalls > request.results().size(), quick);
    }

    ClaimPlanner withoutClaimingAhead() {
        return new ClaimPlanner(request, budget, now, false, Set.of());
    }

    int wanted() {
        return (int) Math.min(Math.min(roomInPool(), dueByRate()), MOST_CLAIMS);
    }

    int roomInPool() {
        return (claimsAhead ? 2 : 1) * (budget.limit() - budget.taken().total()) - request.held();
    }

    long dueByRate() {
        return budget.interval() == 0
                ? Integer.MAX_VALUE
                : Math.floorDiv(now + RATE_HORIZON - nextStart(), budget.interval()) + 1;
    }

    /** When to claim again to keep up with the rate, once {@code claimed} items have been claimed. */
    long rateAllowsMoreAt(int claimed) {
        return nextStart() + claimed * budget.interval() - RATE_HORIZON / 2;
    }

    private long nextStart() {
        // Many items can be unsent just as a very slow rate begins, and their product with it must not overflow.
        long forUnsent = (long) Math.min((double) request.unsent() * budget.interval(), (double) (1L << 59));
        return Math.max(now, budget.pacedUntil() + budget.interval()) + forUnsent;
    }

    int roomIn(Candidate candidate) {
        int free = candidate.cap() - budget.taken().by(candidate.batch());
        int held = candidate.claimed() - budget.taken().claimsOf(candidate.batch());
        boolean ahead = quickBatches.contains(candidate.batch()) && !candidate.mayPauseSoon();
        return Math.min((ahead ? 2 * free : free) - held, candidate.waiting());
    }

    /** How many claims this step may make for a backend, given its back-off and the slots that it must leave to others. */
    int roomAt(String name) {
        StepRequest.Backend backend = request.backend(name);
        int rounds = claimsAhead ? 2 : 1;
        long share = (long) rounds * budget.mostForOneOrigin((request.held() - backend.claims()) / rounds);
        return name.equals(PREPARING) ? 0 : (int) Math.min(backend.mostClaims(), share) - backend.claims();
    }

    /**
     * How many items to claim of each batch: higher priorities first, and among equals one each, round and round.
     *
     * @param candidates highest priority first, then in order of their turns
     * @param claimed what this step has claimed so far, by backend
     */
    Map<Long, Integer> share(List<Candidate> candidates, Map<String, Integer> claimed) {
        Map<Long, Integer> shares = new LinkedHashMap<>();
        Map<String, Integer> roomLeft = new HashMap<>();
        Deque<Candidate> equals = new ArrayDeque<>();
        int left =
                wanted() - claimed.values().stream().mapToInt(Integer::intValue).sum();
        long bytesLeft = StepRequest.MOST_BYTES;
        for (int next = 0; left > 0 && bytesLeft > 0 && (next < candidates.size() || !equals.isEmpty()); ) {
            if (equals.isEmpty()) {
                int priority = candidates.get(next).priority();
                while (next < candidates.size() && candidates.get(next).priority() == priority) {
                    equals.add(candidates.get(next++));
                }
            }
            Candidate candidate = equals.remove();
            int room =
                    roomLeft.computeIfAbsent(candidate.backend(), name -> roomAt(name) - claimed.getOrDefault(name, 0));
            if (room > 0 && shares.getOrDefault(candidate.batch(), 0) < roomIn(candidate)) {
                shares.merge(candidate.batch(), 1, Integer::sum);
                roomLeft.put(candidate.backend(), room - 1);
                left--;
                bytesLeft -= candidate.bytes();
                equals.add(candidate);
            }
        }
        return shares;
    }
}
