package io.sluice.pool;

import io.sluice.function.Call;
import io.sluice.function.Functions;
import io.sluice.function.Json;
import io.sluice.function.Outcome;
import io.sluice.function.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides how many items a step claims, and from which batches. */
final class Refill {
    /** Where calls are quicker than this, waiting for a commit between them would leave slots idle. */
    private static final long QUICK_CALL = Duration.ofMillis(50).toNanos();

    /** Under a rate, an item is claimed this long before it may start. */
    private static final long RATE_HORIZON = Duration.ofMillis(50).toNanos();

    /** How soon a step looks again at what sends it no word: the heap, and plug-ins that are being prepared. */
    static final long LOOK_AGAIN = Duration.ofMillis(250).toNanos();

    private static final int MOST_CLAIMS = 1_000;
    private static final int MOST_ROUNDS = 4;
    private static final Task MISSING = _ -> new Outcome.NeverSent("The pool has no function.");
    /** Stands in for a task that a plug-in is still preparing. None of its items is claimed. */
    private static final Task PREPARING = new Task() {
        @Override
        public Outcome run(Call call) {
            return new Outcome.Withdrawn();
        }

        @Override
        public String backend() {
            return "a function that is being prepared";
        }
    };

    private final Ledger ledger;
    private final PoolRow pool;
    private final Line line;
    private final Plan plan;
    private final Report.Budget budget;
    private final Functions functions;
    /** How many more claims each backend may have. */
    private final Map<String, Integer> allowed = new HashMap<>();

    private final Map<BatchRow, Task> tasks = new HashMap<>();
    private final Set<Long> quickBatches = new HashSet<>();
    private final boolean quick;

    /** {@code nextStep} is when to try again even if nothing else happens. */
    record Filled(List<Job> jobs, @Nullable WaitingOn waitingOn, long nextStep) {
        static Filled nothing(@Nullable WaitingOn waitingOn) {
            return new Filled(List.of(), waitingOn, Times.NEVER);
        }
    }

    Refill(Ledger ledger, PoolRow pool, Line line, Plan plan, Report.Budget budget, Functions functions) {
        this.ledger = ledger;
        this.pool = pool;
        this.line = line;
        this.plan = plan;
        this.budget = budget;
        this.functions = functions;
        quick = findQuickBatches();
        allowed.put(PREPARING.backend(), 0);
    }

    Filled run(long now, Supplier<Claimer> claimers) {
        int free = budget.limit() - budget.taken().total();
        int room = (quick ? 2 * free : free) - plan.held();
        long nextStart = Math.max(now, budget.pacedUntil() + budget.interval()) + plan.unsent() * budget.interval();
        long paced = budget.interval() == 0
                ? Integer.MAX_VALUE
                : Math.floorDiv(now + RATE_HORIZON - nextStart, budget.interval()) + 1;
        if (room <= 0) {
            return Filled.nothing(slotsTaken());
        } else if (paced <= 0) {
            return new Filled(List.of(), WaitingOn.RATE, nextStart - RATE_HORIZON / 2);
        }
        int wanted = (int) Math.min(Math.min(room, paced), MOST_CLAIMS);
        int depth = loadEnoughFor(wanted);
        boolean mayBeMore = line.front().size() >= depth;
        if (dropExpiredBlocks()) {
            // Its request is answered at the claim, so no claim may be made that has to wait for a slot.
            quickBatches.clear();
            room = free - plan.held();
            wanted = Math.min(wanted, room);
        }

        List<Job> jobs = new ArrayList<>();
        Map<BatchRow, Integer> shares = share(wanted);
        long bytes = 0;
        for (int round = 0; round < MOST_ROUNDS && bytes < Plan.MOST_BYTES && !shares.isEmpty(); round++) {
            List<Job> claimed = claimers.get().claim(shares, this::task);
            claimed.forEach(job -> allowed.computeIfPresent(job.backend(), (_, calls) -> calls - 1));
            jobs.addAll(claimed);
            bytes += claimed.stream().mapToLong(Job::bytes).sum();
            sendToTheBack(shares);
            shares = share(wanted - jobs.size());
        }

        if (jobs.size() >= room) {
            return new Filled(jobs, slotsTaken(), Times.NEVER);
        } else if (jobs.size() >= paced) {
            return new Filled(jobs, WaitingOn.RATE, nextStart + jobs.size() * budget.interval() - RATE_HORIZON / 2);
        }
        boolean movedAside = moveSparedBatchesAside();
        boolean again = jobs.size() == wanted
                || !shares.isEmpty()
                || (mayBeMore && (movedAside || line.front().size() < depth));
        return new Filled(
                jobs,
                pool.queued == 0 ? null : whyNoMore(),
                again ? now : tasks.containsValue(PREPARING) ? now + LOOK_AGAIN : Times.NEVER);
    }

    /**
     * Claims are made ahead of need, up to twice the cap, only while calls are quick: each is one more item that a
     * crash could leave unknown. Returns whether the pool's calls are quick on the whole.
     */
    private boolean findQuickBatches() {
        Set<Long> slow = new HashSet<>();
        int quickCalls = 0;
        for (Result result : plan.results()) {
            boolean wasQuick = result.endedAt() - result.startedAt() < QUICK_CALL
                    && !(result.outcome() instanceof Outcome.Withdrawn);
            (wasQuick ? quickBatches : slow).add(result.claim().batch());
            quickCalls += wasQuick ? 1 : 0;
        }
        quickBatches.removeAll(slow);
        return 2 * quickCalls > plan.results().size();
    }

    /** A batch that is at its own cap is of no use, so it may take a deeper look. Returns how deep it looked. */
    private int loadEnoughFor(int wanted) {
        for (int depth = wanted + 8; ; depth *= 4) {
            line.load(depth, backend -> backend.equals(PREPARING.backend()) || allowed(backend) > 0);
            List<BatchRow> front = line.front();
            long full = front.stream().filter(batch -> room(batch) <= 0).count();
            if (front.size() < depth || depth - full >= wanted) {
                return depth;
            }
        }
    }

    /** Returns whether a {@code whenFull: block} request still waits at the front. */
    private boolean dropExpiredBlocks() {
        boolean blocking = false;
        for (BatchRow batch : line.front()) {
            if (batch.isBlocking() && batch.deadline <= ledger.tx.now()) {
                ledger.change(batch, batch::delete);
            }
            blocking |= batch.isBlocking();
        }
        return blocking;
    }

    private Map<BatchRow, Integer> share(int slots) {
        if (slots <= 0) {
            return Map.of();
        }
        List<Turns.Want<BatchRow>> wants = line.front().stream()
                .map(batch -> new Turns.Want<>(
                        batch,
                        batch.priority,
                        room(batch),
                        batch.largestItem + task(batch).bytesPerCall(),
                        task(batch).backend()))
                .toList();
        wants.forEach(want -> allowed(want.backend()));
        return Turns.allot(wants, slots, Plan.MOST_BYTES, allowed);
    }

    private int room(BatchRow batch) {
        Report.Taken taken = budget.taken();
        int free = batch.cap(budget.limit()) - taken.by(batch.number());
        int held = batch.count(Stage.RUNNING) - taken.claimsOf(batch.number());
        // A batch that may be about to pause itself should have no calls lined up.
        boolean ahead =
                quickBatches.contains(batch.number()) && batch.streak == 0 && batch.spec.pauseAfterFailures() == null;
        return Math.min((ahead ? 2 * free : free) - held, batch.waiting());
    }

    /** A batch's last item keeps its turn, so that one-item batches stay in order even if a claim is given back. */
    private void sendToTheBack(Map<BatchRow, Integer> served) {
        if (pool.activeBatches() == 1) {
            return;
        }
        served.keySet().stream()
                .filter(batch -> batch.spec.total() > 1)
                .sorted(Comparator.comparing(served::get))
                .forEach(batch -> ledger.change(batch, () -> batch.turn = ledger.tx.nextNumber()));
    }

    private boolean moveSparedBatchesAside() {
        List<BatchRow> spared = line.front().stream()
                .filter(batch ->
                        batch.spec.function() != null && !task(batch).backend().equals(batch.lane) && isSpared(batch))
                .toList();
        spared.forEach(batch -> line.moveAside(batch, task(batch).backend()));
        return !spared.isEmpty();
    }

    private boolean isSpared(BatchRow batch) {
        return allowed(task(batch).backend()) <= 0;
    }

    private int allowed(String name) {
        return allowed.computeIfAbsent(name, _ -> {
            Plan.Backend backend = plan.backend(name);
            int rounds = quick ? 2 : 1;
            long share = (long) rounds * budget.mostForOneOrigin((plan.held() - backend.claims()) / rounds);
            return (int) Math.min(backend.mostClaims(), share) - backend.claims();
        });
    }

    private Task task(BatchRow batch) {
        Json function = batch.function(pool);
        return function == null
                ? MISSING
                : tasks.computeIfAbsent(
                        batch, _ -> Objects.requireNonNullElse(functions.storedIfReady(function), PREPARING));
    }

    private WaitingOn slotsTaken() {
        return budget.taken().total() > budget.taken().claims() ? WaitingOn.COOLDOWN : WaitingOn.SLOTS;
    }

    private WaitingOn whyNoMore() {
        List<BatchRow> front = line.front();
        List<String> heldBack = Stream.concat(
                        pool.sideLanes.stream(),
                        front.stream().map(batch -> task(batch).backend()))
                .filter(backend -> allowed(backend) <= 0)
                .toList();
        if (heldBack.stream()
                .anyMatch(backend -> backend.equals(PREPARING.backend())
                        || plan.backend(backend).isSpared())) {
            return WaitingOn.BACKEND;
        } else if (!heldBack.isEmpty()) {
            return slotsTaken();
        } else if (!front.isEmpty()) {
            return slotsTaken() == WaitingOn.COOLDOWN ? WaitingOn.COOLDOWN : WaitingOn.CONCURRENCY;
        }
        BatchRow sleeper = line.nextToWake();
        if (sleeper == null) {
            boolean behindACall = ledger.adopted(pool).stream()
                    .anyMatch(batch -> batch.mayStartCalls() && batch.waiting() > 0 && !batch.isStuckBehindUnknown());
            return behindACall || pool.batches(BatchState.PAUSED) == 0 ? WaitingOn.LOCK_KEY : WaitingOn.BATCH_PAUSED;
        } else if (KeyLocks.isLockedOut(ledger.tx, sleeper)) {
            return WaitingOn.LOCK_KEY;
        } else if (sleeper.startedAt == null) {
            return WaitingOn.START_AT;
        }
        return plan.backend(task(sleeper).backend()).isSpared() ? WaitingOn.BACKEND : WaitingOn.BACKOFF;
    }
}
