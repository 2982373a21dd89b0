package io.sluice.dispatch;

import io.sluice.common.Backoff;
import io.sluice.dispatch.ClaimLoop.Claimed;
import io.sluice.lock.ItemLocks;
import io.sluice.queue.BatchRow;
import io.sluice.queue.ItemIds;
import io.sluice.queue.Moment;
import io.sluice.queue.PoolRow;
import io.sluice.queue.QueueTx;
import io.sluice.queue.WaitingOn;
import io.sluice.store.Micros;
import io.sluice.store.Row;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an item from starving when its pool and its lock key are both always busy, and so never free at the same moment.
 * When an item that has missed an offer of its key comes back, its pool keeps one slot free until the next offer: for
 * as long as an offer lasts, and twice as long after each further miss.
 *
 * <p>Only the store's writer uses it. Nothing is stored, as forgetting a kept slot costs no more than another miss.
 */
final class KeptSlots {
    private static final Backoff KEPT_FOR = new Backoff(ItemLocks.OFFER, 2, Duration.ofDays(12));
    private static final String STILL_WAITING = "SELECT id FROM items WHERE id = ? AND ready_at > ?";

    private final Map<String, Kept> byPool = new HashMap<>();

    private record Kept(long item, long until) {}

    /** Runs {@code claim} with one slot less, if the pool is keeping one free. */
    Claimed claim(
            QueueTx queue,
            PoolRow pool,
            KeyLocks keys,
            StepReport.Budget budget,
            Moment moment,
            Function<StepReport.Budget, Claimed> claim) {
        Kept kept = stillKept(queue, pool);
        if (kept == null) {
            Claimed claimed = claim.apply(budget);
            KeyWaits.Wait back = keys.backAfterAMiss();
            if (back != null) {
                long time = Micros.of(KEPT_FOR.after(back.misses()));
                queue.tx.afterCommit(() -> {
                    byPool.values().removeIf(other -> other.until() <= moment.micros());
                    byPool.put(pool.name, new Kept(back.waiting().item(), moment.micros() + time));
                });
            }
            return claimed;
        }
        // At so slow a rate, a call now would leave the item unable to start before its offer ends.
        boolean slowRate = budget.interval() > ItemLocks.OFFER.toNanos() / 2;
        Claimed claimed = slowRate
                ? Claimed.nothing(WaitingOn.LOCK_KEY, Moment.NEVER)
                : claim.apply(budget.lessASlotOf(ItemIds.batch(kept.item())));
        return new Claimed(
                claimed.jobs(),
                pool.running() == 0 ? WaitingOn.LOCK_KEY : claimed.waitingOn(),
                Math.min(claimed.nextStep(), moment.toNanos(kept.until())));
    }

    private @Nullable Kept stillKept(QueueTx queue, PoolRow pool) {
        Kept kept = byPool.get(pool.name);
        if (kept == null || (kept.until() > queue.tx.now() && awaitsAnOffer(queue, kept.item()))) {
            return kept;
        }
        queue.tx.afterCommit(() -> byPool.remove(pool.name, kept));
        return null;
    }

    private static boolean awaitsAnOffer(QueueTx queue, long item) {
        BatchRow batch = queue.findBatch(ItemIds.batch(item));
        return batch != null
                && batch.mayStartCalls()
                && queue.tx.first(STILL_WAITING, Row::number, item, KeyWaits.OFFERED) != null;
    }
}
