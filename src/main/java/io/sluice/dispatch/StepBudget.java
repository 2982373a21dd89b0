package io.sluice.dispatch;

import io.sluice.dispatch.ClaimLoop.Claimed;
import io.sluice.queue.BatchShare;
import io.sluice.queue.Moment;
import io.sluice.queue.PoolRow;
import io.sluice.queue.PoolSettings;
import io.sluice.queue.QueueTx;
import io.sluice.queue.WaitingOn;
import io.sluice.store.Micros;
import org.jspecify.annotations.Nullable;

/**
 * Divides a pool's limit and rate between its permits and its batches, during one step.
 *
 * <p>Permits are granted on any replica, without asking the runner. So each step stores two bounds that the runner then
 * keeps to: the most slots that batches can take, and the latest time at which a call can be sent. A step can raise them
 * at once, but lowers them only as far as the runner has said that it has come down.
 */
final class StepBudget {
    private static final long GOOD_FOR = Micros.of(Claim.GOOD_FOR);

    final StepReport.Budget budget;

    private final QueueTx queue;
    private final PoolRow pool;
    private final StepRequest request;
    private final long now;
    private final PermitDemand demand;
    private final long changesAt;

    /** Serves the permits first, so that batches get what they leave. */
    StepBudget(
            QueueTx queue,
            PoolRow pool,
            @Nullable PoolPermits permits,
            StepRequest request,
            StepReport.Taken taken,
            Moment moment) {
        this.queue = queue;
        this.pool = pool;
        this.request = request;
        now = moment.micros();
        queue.change(pool, it -> it.clampPace(now + GOOD_FOR));
        Long lastStart = request.use().lastStart();
        long lastCall = lastStart == null
                ? moment.toNanos(pool.pacedUntil())
                : Math.max(lastStart, moment.toNanos(pool.pacedBeforeMove()));
        bound(
                Math.min(pool.batchSlots(), request.use().slots() + taken.total()),
                pacedUntil(moment.toMicros(lastCall)));
        if (permits != null && permits.line.waiting(1) > 0) {
            permits.line.serve();
        }
        demand = permits == null ? PermitDemand.NONE : permits.takeDemand();

        PoolSettings settings = pool.settings();
        BatchShare share = pool.permitBackoff().applyTo(settings.shareAt(now), now);
        int limit = Math.clamp(settings.limit() - demand.slots(), 0, share.limit());
        bound(Math.max(limit, pool.batchSlots()), pool.pacedUntil());

        long windowEnds = settings.shareHoldsUntil(now);
        long slotIsFree = permits != null && limit < share.limit() ? permits.line.nextFreeAt() : Moment.NEVER;
        changesAt =
                Math.min(Math.min(windowEnds, slotIsFree), pool.permitBackoff().easesAt(now));
        // After a permit, a call waits for the pool's own interval, and not for the longer one that a window may set.
        long permitTick = moment.toNanos(pool.permitTick()) + settings.intervalNanos() - share.interval();
        budget = new StepReport.Budget(
                limit,
                share.interval(),
                Math.max(lastCall, permitTick),
                taken,
                pool.servesManyBackends(),
                share.isClosed() || demand.wantsTick()
                        ? StepReport.Budget.NO_SENDING
                        : moment.toNanos(Math.min(now + GOOD_FOR, windowEnds)),
                settings.sharesRate() ? permitTick : null);
    }

    /** The latest time at which a call has been sent, or can be before the runner hears of this step. */
    private long pacedUntil(long lastCall) {
        if (request.use().isQuiet()) {
            return lastCall;
        }
        // A call can be sent some time after its start, while it connects.
        return request.held() > 0 ? now + GOOD_FOR : Math.max(lastCall, Math.min(pool.pacedUntil(), now));
    }

    private void bound(int slots, long pacedUntil) {
        queue.change(pool, it -> it.boundBatches(slots, pacedUntil));
    }

    /** Why nothing may be claimed, or null if something may. */
    @Nullable
    WaitingOn closedBy() {
        if (pool.settings().shareAt(now).isClosed()) {
            return WaitingOn.WINDOW;
        }
        return budget.limit() == 0 || demand.wantsTick() ? WaitingOn.PERMITS : null;
    }

    /** Stores what the step's claims add to the bounds, and returns what the queue now waits on. */
    @Nullable
    WaitingOn finish(Claimed claimed) {
        if (!claimed.jobs().isEmpty() || (request.use().hasUnsent() && budget.allowsSending())) {
            bound(pool.batchSlots(), now + GOOD_FOR);
        }
        if (pool.unfinished() > 0) {
            queue.change(pool, it -> it.shareChangesAt(changesAt));
        }
        boolean atItsShare = claimed.waitingOn() == WaitingOn.SLOTS || claimed.waitingOn() == WaitingOn.RATE;
        if (atItsShare && pool.permitBackoff().slowsAt(now)) {
            return WaitingOn.BACKEND;
        }
        boolean beyondReserve = demand.slots() > pool.settings().reserve();
        return claimed.waitingOn() == WaitingOn.SLOTS && beyondReserve ? WaitingOn.PERMITS : claimed.waitingOn();
    }
}
