package io.sluice.pool;

import io.sluice.lock.ItemLocks;
import io.sluice.store.Micros;
import io.sluice.store.Row;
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
    private static final long OFFER = Micros.of(ItemLocks.OFFER);
    private static final int MOST_DOUBLINGS = 20;

    private final Map<String, Kept> byPool = new HashMap<>();

    private record Kept(long item, long until) {}

    /** Runs the refill, on the budget less the slot that the pool keeps, if it keeps one. */
    Refill.Filled refill(
            Ledger ledger,
            PoolRow pool,
            KeyLocks keys,
            Report.Budget budget,
            Times times,
            Function<Report.Budget, Refill.Filled> refill) {
        Kept kept = stillKept(ledger, pool);
        if (kept == null) {
            Refill.Filled filled = refill.apply(budget);
            KeyWaits.Wait back = keys.backAfterAMiss();
            if (back != null) {
                long time = OFFER << Math.min(back.misses() - 1, MOST_DOUBLINGS);
                byPool.values().removeIf(other -> other.until() <= times.micros());
                byPool.put(pool.name, new Kept(back.waiting().item(), times.micros() + time));
            }
            return filled;
        }
        // Under a rate this slow, another call now could make the item miss again.
        boolean slowRate = budget.interval() > ItemLocks.OFFER.toNanos() / 2;
        Refill.Filled filled = slowRate
                ? Refill.Filled.nothing(WaitingOn.LOCK_KEY)
                : refill.apply(budget.lessASlotOf(ItemIds.batch(kept.item())));
        return new Refill.Filled(
                filled.jobs(),
                pool.running == 0 ? WaitingOn.LOCK_KEY : filled.waitingOn(),
                Math.min(filled.nextStep(), times.toNanos(kept.until())));
    }

    private @Nullable Kept stillKept(Ledger ledger, PoolRow pool) {
        Kept kept = byPool.get(pool.name);
        if (kept == null || (kept.until() > ledger.tx.now() && awaitsAnOffer(ledger, kept.item()))) {
            return kept;
        }
        byPool.remove(pool.name);
        return null;
    }

    private static boolean awaitsAnOffer(Ledger ledger, long item) {
        BatchRow batch = ledger.findBatch(ItemIds.batch(item));
        return batch != null
                && batch.mayStartCalls()
                && !ledger.tx
                        .list("SELECT id FROM items WHERE id = ? AND ready_at > ?", Row::number, item, KeyWaits.OFFERED)
                        .isEmpty();
    }
}
