package io.sluice.dispatch;

import io.sluice.function.Outcome;
import io.sluice.queue.Moment;
import io.sluice.queue.WaitingOn;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides when each claimed item starts, and when the next step is due. This is where the caps, the rate and the
 * back-off are kept. It does no I/O and reads no clock; it is not thread-safe.
 */
final class Dispatcher {
    private static final int MOST_RESULTS = 1_000;
    private static final long AFTER_A_FAILED_STEP = Duration.ofMillis(250).toNanos();
    private static final long WHILE_BLOCKED = Duration.ofSeconds(1).toNanos();

    private final String pool;
    private final long replica;
    private final BatchTurns turns = new BatchTurns();
    private final Map<String, Throttle> throttles = new HashMap<>();
    private final Deque<CallResult> unrecorded = new ArrayDeque<>();
    private final Pace pace = new Pace();
    private final Gathering gathering = new Gathering();

    private StepReport.@Nullable Budget budget;
    private @Nullable StepRequest stepping;
    private int held;
    private long itemBytes;
    private long answerBytes;
    private long version = -1;
    private long backoffResets;
    private long lastClaim;
    private long nextStep = Long.MIN_VALUE;
    private long noStepBefore = Long.MIN_VALUE;
    private boolean lastStepInDoubt;
    private boolean storeKnowsItIsQuiet;

    Dispatcher(String pool, long replica) {
        this.pool = pool;
        this.replica = replica;
    }

    /** Takes a slot for each job that may start now. The caller must report each one's end to {@link #finished}. */
    List<Job> start(long now) {
        if (now >= turns.nextExpiry()) {
            withdraw(job -> job.startBy() <= now, now);
        }
        List<Job> started = new ArrayList<>();
        while (budget != null
                && turns.busy() + budget.taken().total() < budget.limit()
                && now >= pace.nextStart(budget)
                && now < budget.validUntil()) {
            Job job = nextToStart(budget, now);
            if (job == null) {
                break;
            }
            throttle(job).started();
            pace.started(job, budget, now);
            gathering.callStarted(now);
            started.add(job);
        }
        return started;
    }

    /** Whether permits share the rate. The caller must then report to {@link #sending} just before a call is sent. */
    boolean sharesRate() {
        return budget != null && budget.sharesRate();
    }

    void sending(Job job, long now) {
        pace.sending(job, now);
    }

    private @Nullable Job nextToStart(StepReport.Budget budget, long now) {
        return turns.startNext((job, busyInBatch) -> {
            Throttle throttle = throttle(job);
            return busyInBatch + budget.taken().by(job.claim().batch()) < job.cap()
                    && throttle.admits(now)
                    && !(throttle.isDown() && job.yieldsToProbes())
                    && throttle.inFlight() < budget.mostForOneOrigin(turns.busy() - throttle.inFlight());
        });
    }

    void finished(Job job, Outcome outcome, long startedAt, long now) {
        CallResult result = CallResult.of(job, outcome, startedAt, now);
        throttle(job).ended(result);
        pace.ended(job);
        gathering.callEnded(result);
        unrecorded.add(result);
        itemBytes -= job.bytes();
        answerBytes += result.bytes();
        // A slot that must cool down stays busy until a step has stored its cooldown, which then takes over.
        if (!result.needsCooldown()) {
            turns.freeSlot(job.claim());
        }
    }

    /** Gives back the claims of the matching jobs that have not started. */
    void withdraw(Predicate<Job> which, long now) {
        for (Job job : turns.withdraw(which)) {
            itemBytes -= job.bytes();
            throttle(job).withdrawn();
            unrecorded.add(CallResult.of(job, new Outcome.Withdrawn(), now, now));
        }
    }

    /** Asks for a step, because something may have changed in the store. */
    void wake() {
        nextStep = Long.MIN_VALUE;
    }

    /** The next step, if one is due. The caller must report it to {@link #stepped} or {@link #stepFailed}. */
    @Nullable
    StepRequest plan(long now, @Nullable WaitingOn blockedBy) {
        if (stepping != null || now < stepDue()) {
            return null;
        }
        throttles.values().removeIf(throttle -> throttle.canBeForgotten(now));
        nextStep = blockedBy == null ? Moment.NEVER : now + WHILE_BLOCKED;
        Map<String, StepRequest.Backend> backends = new HashMap<>();
        throttles.forEach((backend, throttle) -> {
            backends.put(backend, throttle.plan(now));
            nextStep = Math.min(nextStep, throttle.reopensAt(now));
        });
        List<CallResult> results = new ArrayList<>();
        for (long bytes = 0;
                !unrecorded.isEmpty() && results.size() < MOST_RESULTS && bytes < StepRequest.MOST_BYTES; ) {
            results.add(unrecorded.remove());
            bytes += results.getLast().bytes();
        }
        gathering.stepBegan(now);
        stepping = new StepRequest(
                pool,
                replica,
                results,
                held - results.size(),
                turns.unsent(),
                lastClaim,
                lastStepInDoubt,
                version,
                use(results),
                backends,
                blockedBy);
        return stepping;
    }

    private StepRequest.Use use(List<CallResult> results) {
        // The step counts the slots of these results again, as it stores their cooldowns.
        int cooling = (int) results.stream().filter(CallResult::needsCooldown).count();
        int busy = turns.busy();
        if (budget == null) {
            return new StepRequest.Use(busy - cooling, null, false, false);
        }
        int slots = Math.max(
                busy,
                Math.min(busy + turns.unsent(), budget.limit() - budget.taken().total()));
        return new StepRequest.Use(
                slots - cooling, isQuiet() ? pace.lastUse() : pace.lastStart(), isQuiet(), hasUnsent());
    }

    private boolean hasUnsent() {
        return turns.unsent() > 0 || pace.isConnecting();
    }

    private boolean isQuiet() {
        return budget != null && budget.sharesRate() && !(hasUnsent() && budget.allowsSending());
    }

    private long stepDue() {
        if (isQuiet() && !storeKnowsItIsQuiet) {
            return noStepBefore;
        }
        CallResult oldest = unrecorded.peek();
        long forResults = oldest == null ? Moment.NEVER : gathering.dueAt(oldest.endedAt(), unrecorded.size(), turns);
        return Math.max(noStepBefore, Math.min(nextStep, forResults));
    }

    void stepped(StepReport report, long now) {
        StepRequest request = Objects.requireNonNull(stepping);
        stepping = null;
        lastStepInDoubt = false;
        gathering.stepEnded(now);
        held += report.jobs().size() - request.results().size();
        request.results().forEach(result -> answerBytes -= result.bytes());
        request.results().stream().filter(CallResult::needsCooldown).forEach(result -> turns.freeSlot(result.claim()));
        if (report.version() != version
                || report.budget() == null
                || report.budget().limit() == 0) {
            withdraw(_ -> true, now);
        }
        heedOperator(report);
        if (report.budget() != null) {
            pace.heed(report.budget());
            if (budget != null && report.budget().limit() < budget.limit() && held > 0) {
                // Permits get the slots only once a step has said that this runner keeps to the lower limit.
                wake();
            }
        }
        version = report.version();
        backoffResets = report.backoffResets();
        budget = report.budget();
        nextStep = budget == null && nextStep != Long.MIN_VALUE ? Moment.NEVER : Math.min(nextStep, report.nextStep());
        report.jobs().forEach(this::accept);
        storeKnowsItIsQuiet = request.use().isQuiet() && isQuiet();
    }

    private void heedOperator(StepReport report) {
        if (report.backoffResets() != backoffResets && !throttles.isEmpty()) {
            throttles.values().forEach(Throttle::reset);
            wake();
        }
        Throttle mended = throttles.get(report.toProbe());
        if (mended != null) {
            mended.probeSoon();
            wake();
        }
    }

    /** The step may or may not have committed. Its results go again, and any claims that it made are given back. */
    void stepFailed(long now) {
        Objects.requireNonNull(stepping).results().reversed().forEach(unrecorded::addFirst);
        stepping = null;
        lastStepInDoubt = true;
        noStepBefore = now + AFTER_A_FAILED_STEP;
        wake();
    }

    private void accept(Job job) {
        turns.add(job);
        itemBytes += job.bytes();
        lastClaim = Math.max(lastClaim, job.claim().number());
        throttle(job).claimed();
    }

    private Throttle throttle(Job job) {
        return throttles.computeIfAbsent(job.backend(), _ -> new Throttle());
    }

    /** When there will be something to do, if nothing happens before then. */
    long nextDeadline(long now) {
        long deadline = stepping == null ? stepDue() : Moment.NEVER;
        if (turns.unsent() > 0 && budget != null) {
            long nextStart = pace.nextStart(budget);
            long nextExpiry = turns.nextExpiry();
            deadline = Math.min(deadline, nextStart > now ? Math.min(nextStart, nextExpiry) : nextExpiry);
        }
        return deadline;
    }

    /** Whether all its claims have been recorded or given back. */
    boolean isSettled() {
        return held == 0 && stepping == null && !lastStepInDoubt;
    }

    /** Whether it is settled, and the pool is gone or another replica's. */
    boolean isSpent() {
        return isSettled() && budget == null && nextStep == Moment.NEVER;
    }

    /** The size of the outputs that it has yet to record. */
    long answerBytes() {
        return answerBytes;
    }

    /** The heap that its claims and calls take. */
    long itemBytes() {
        return itemBytes;
    }

    long version() {
        return version;
    }
}
