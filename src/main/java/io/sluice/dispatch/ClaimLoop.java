package io.sluice.dispatch;

import io.sluice.dispatch.ClaimPlanner.Candidate;
import io.sluice.function.Call;
import io.sluice.function.Outcome;
import io.sluice.function.Reply;
import io.sluice.function.Task;
import io.sluice.function.run.Functions;
import io.sluice.json.Json;
import io.sluice.queue.BatchRow;
import io.sluice.queue.BatchState;
import io.sluice.queue.BatchTransitions;
import io.sluice.queue.Moment;
import io.sluice.queue.PoolRow;
import io.sluice.queue.QueueTx;
import io.sluice.queue.ReadyBatches;
import io.sluice.queue.Stage;
import io.sluice.queue.WaitingOn;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Loads a pool's ready batches, and claims what the {@link ClaimPlanner} asks for. A batch can yield fewer items than
 * were asked of it, as when their lock keys are held, so this goes round a few times.
 */
final class ClaimLoop {
    /** Nothing wakes a runner when the heap has room again or a plug-in is prepared, so it looks this often. */
    static final long LOOK_AGAIN = Duration.ofMillis(250).toNanos();

    private static final int MOST_ROUNDS = 4;
    private static final Task MISSING = _ -> new Outcome.NeverSent("The pool has no function.");
    private static final Task PREPARING = new Task() {
        @Override
        public Outcome run(Call call) {
            return new Outcome.Withdrawn();
        }

        @Override
        public String backend() {
            return ClaimPlanner.PREPARING;
        }
    };

    private final QueueTx queue;
    private final PoolRow pool;
    private final ReadyBatches ready;
    private final SlotClaims slots;
    private final Functions functions;
    private final Map<BatchRow, Task> tasks = new HashMap<>();
    private final Map<String, Integer> claimedByBackend = new HashMap<>();
    private ClaimPlanner planner;

    /** {@code nextStep} is when to try again even if nothing else happens. */
    record Claimed(List<Job> jobs, @Nullable WaitingOn waitingOn, long nextStep) {
        static Claimed nothing(@Nullable WaitingOn waitingOn, long nextStep) {
            return new Claimed(List.of(), waitingOn, nextStep);
        }
    }

    ClaimLoop(QueueTx queue, PoolRow pool, SlotClaims slots, ClaimPlanner planner, Functions functions) {
        this.slots = slots;
        this.queue = queue;
        this.pool = pool;
        this.planner = planner;
        this.functions = functions;
        ready = new ReadyBatches(queue, pool);
    }

    Claimed run(Supplier<Claimer> claimers) {
        if (planner.roomInPool() <= 0) {
            return Claimed.nothing(slotsTaken(), Moment.NEVER);
        } else if (planner.dueByRate() <= 0) {
            return Claimed.nothing(WaitingOn.RATE, planner.rateAllowsMoreAt(0));
        }
        int depth = loadEnough();
        boolean mayBeMore = ready.front().size() >= depth;
        if (ready.dropExpiredBlocks()) {
            // A whenFull: block request is answered at its first claim, so claim only what has a free slot.
            planner = planner.withoutClaimingAhead();
        }
        List<Job> jobs = new ArrayList<>();
        Map<BatchRow, Integer> shares = share(0);
        long bytes = 0;
        for (int round = 0; round < MOST_ROUNDS && bytes < StepRequest.MOST_BYTES && !shares.isEmpty(); round++) {
            for (Job job : claimers.get().claim(shares, this::task)) {
                jobs.add(job);
                claimedByBackend.merge(job.backend(), 1, Integer::sum);
                bytes += job.bytes();
            }
            sendToTheBack(shares);
            shares = share(jobs.size());
        }
        if (jobs.size() >= planner.roomInPool()) {
            return new Claimed(jobs, slotsTaken(), Moment.NEVER);
        } else if (jobs.size() >= planner.dueByRate()) {
            return new Claimed(jobs, WaitingOn.RATE, planner.rateAllowsMoreAt(jobs.size()));
        }
        boolean movedAside = moveHeldBackBatchesAside();
        boolean again = jobs.size() == planner.wanted()
                || !shares.isEmpty()
                || (mayBeMore && (movedAside || ready.front().size() < depth));
        long later = tasks.containsValue(PREPARING) ? planner.now() + LOOK_AGAIN : Moment.NEVER;
        return new Claimed(jobs, pool.queued() == 0 ? null : whyNoMore(), again ? planner.now() : later);
    }

    /** Loads more and more batches until enough are below their own caps. Returns how many it asked for. */
    private int loadEnough() {
        for (int depth = planner.wanted() + 8; ; depth *= 4) {
            ready.load(depth, backend -> backend.equals(ClaimPlanner.PREPARING) || !isHeldBack(backend));
            List<BatchRow> front = ready.front();
            long atTheirCaps = front.stream()
                    .filter(batch -> planner.roomIn(candidate(batch)) <= 0)
                    .count();
            if (front.size() < depth || depth - atTheirCaps >= planner.wanted()) {
                return depth;
            }
        }
    }

    private Map<BatchRow, Integer> share(int claimed) {
        Map<BatchRow, Integer> shares = new LinkedHashMap<>();
        if (claimed < planner.wanted()) {
            planner.share(ready.front().stream().map(this::candidate).toList(), claimedByBackend)
                    .forEach((number, items) -> shares.put(Objects.requireNonNull(queue.findBatch(number)), items));
        }
        return shares;
    }

    private Candidate candidate(BatchRow batch) {
        Task task = task(batch);
        boolean readsOutputs = batch.count(Stage.CONFIRMING) > 0 && InquiryRules.usesAnswer(task);
        return new Candidate(
                batch.number(),
                batch.priority(),
                batch.cap(planner.budget().limit()),
                batch.count(Stage.RUNNING) + slots.of(batch),
                batch.waiting(),
                batch.largestItem() + task.bytesPerCall() + (readsOutputs ? Reply.MAX_OUTPUT_BYTES : 0),
                task.backend(),
                batch.mayPauseSoon());
    }

    /** Batches just claimed from go last. A one-item batch keeps its place, in case its claim comes back unsent. */
    private void sendToTheBack(Map<BatchRow, Integer> served) {
        if (pool.activeBatches() != 1) {
            served.keySet().stream()
                    .filter(batch -> batch.spec.total() > 1)
                    .sorted(Comparator.comparing(served::get))
                    .forEach(batch -> queue.change(batch, BatchTransitions::goLast));
        }
    }

    private boolean moveHeldBackBatchesAside() {
        boolean moved = false;
        for (BatchRow batch : ready.front()) {
            String backend = task(batch).backend();
            moved |= batch.spec.function() != null && isHeldBack(backend) && ready.moveAside(batch, backend);
        }
        return moved;
    }

    private boolean isHeldBack(String backend) {
        return planner.roomAt(backend) <= claimedByBackend.getOrDefault(backend, 0);
    }

    private Task task(BatchRow batch) {
        Json function = batch.function(pool);
        return function == null
                ? MISSING
                : tasks.computeIfAbsent(
                        batch, _ -> Objects.requireNonNullElse(functions.storedIfReady(function), PREPARING));
    }

    private WaitingOn slotsTaken() {
        StepReport.Taken taken = planner.budget().taken();
        return taken.total() > taken.claims() ? WaitingOn.COOLDOWN : WaitingOn.SLOTS;
    }

    /** Why items are left waiting, although the pool has free slots and the rate would let them go. */
    private WaitingOn whyNoMore() {
        List<BatchRow> front = ready.front();
        List<String> heldBack = Stream.concat(
                        ready.sideLanes(),
                        front.stream().map(batch -> task(batch).backend()))
                .filter(this::isHeldBack)
                .toList();
        if (!heldBack.isEmpty()) {
            return heldBack.stream().anyMatch(this::isInTrouble) ? WaitingOn.BACKEND : slotsTaken();
        } else if (!front.isEmpty()) {
            return slotsTaken() == WaitingOn.COOLDOWN ? WaitingOn.COOLDOWN : WaitingOn.CONCURRENCY;
        }
        BatchRow sleeper = ready.nextToWake();
        if (sleeper == null && pool.waiting() > pool.queued()) {
            return WaitingOn.CONFIRMING;
        } else if (sleeper == null) {
            boolean behindACall = queue.adopted(pool).stream()
                    .anyMatch(batch -> batch.mayStartCalls() && batch.waiting() > 0 && !batch.isStuckBehindUnknown());
            return behindACall || pool.batches(BatchState.PAUSED) == 0 ? WaitingOn.LOCK_KEY : WaitingOn.BATCH_PAUSED;
        } else if (KeyLocks.isLockedOut(queue.tx, sleeper)) {
            return WaitingOn.LOCK_KEY;
        } else if (!sleeper.hasStarted()) {
            return WaitingOn.START_AT;
        } else if (isInTrouble(task(sleeper).backend())) {
            return WaitingOn.BACKEND;
        }
        return sleeper.count(Stage.CONFIRMING) > 0 ? WaitingOn.CONFIRMING : WaitingOn.BACKOFF;
    }

    private boolean isInTrouble(String backend) {
        return backend.equals(ClaimPlanner.PREPARING)
                || planner.request().backend(backend).isThrottled();
    }
}
