package io.sluice.dispatch;

import io.sluice.dispatch.KeyWaits.Wait;
import io.sluice.lock.ItemLockResult;
import io.sluice.lock.ItemLocks;
import io.sluice.lock.LockStore;
import io.sluice.lock.WaitingItem;
import io.sluice.queue.BatchRow;
import io.sluice.queue.ItemIds;
import io.sluice.queue.Keyed;
import io.sluice.queue.PoolRow;
import io.sluice.queue.QueueTx;
import io.sluice.queue.ReadyItem;
import io.sluice.queue.SharedKeys;
import io.sluice.store.Micros;
import io.sluice.store.Row;
import io.sluice.store.Tx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The locks of items that have a {@code lockKey}, during one step. An item takes its lock with its claim, so one that
 * must wait holds no slot and one hot key cannot hold up the others.
 */
final class KeyLocks {
    /** An item that waits for its lock key is woken by an offer. In case none comes, it also asks this often. */
    static final long LOOK_AGAIN = Micros.of(Duration.ofSeconds(10));

    private final QueueTx queue;
    private final Tx tx;
    private final LockStore locks;

    /** Of the items given to {@link #announce}, those that were already waiting for their keys, by id. */
    private final Map<Long, Wait> waits = new HashMap<>();

    private @Nullable Wait backAfterAMiss;

    KeyLocks(QueueTx queue, LockStore locks) {
        this.queue = queue;
        this.tx = queue.tx;
        this.locks = locks;
    }

    /** Names the items that are about to be claimed, so that their locks and tickets are loaded together. */
    void announce(List<ReadyItem> items) {
        List<ReadyItem> newcomers =
                items.stream().filter(item -> !item.hasTicket()).toList();
        locks.forItems(tx).expectFree(keysOf(newcomers));
        locks.forItems(tx).announce(keysOf(items));
        KeyWaits.of(queue)
                .find(items.stream()
                        .filter(ReadyItem::hasTicket)
                        .map(ReadyItem::id)
                        .toList())
                .forEach(wait -> waits.put(wait.waiting().item(), wait));
    }

    private static List<String> keysOf(List<ReadyItem> items) {
        return Keyed.among(items).stream().map(Keyed::key).toList();
    }

    ItemLockResult tryLock(Claim claim, String key, BatchRow batch) {
        String owner = owner(batch, claim.item());
        return locks.forItems(tx)
                .tryAcquire(
                        key,
                        claim.item(),
                        claim.lockLease(),
                        owner,
                        maxHolders(batch),
                        claim.deadline() + claim.cooldown());
    }

    private static int maxHolders(BatchRow batch) {
        return Objects.requireNonNullElse(batch.spec.lockHolders(), ItemLocks.ALONE);
    }

    /** The name under which an item holds its key, or is offered it. */
    static String owner(BatchRow batch, long item) {
        return ownerPrefix(batch) + ItemIds.position(item);
    }

    private static String ownerPrefix(BatchRow batch) {
        return "batch " + batch.spec.id() + " item ";
    }

    /** When the item should ask again. With many batches each asks less often, so the total effort stays the same. */
    long nextLook(ItemLockResult.Held held, PoolRow pool) {
        long soonest = tx.now() + 1_000 + pool.activeBatches() / 100 * 1_000_000;
        return Math.clamp(held.until(), soonest, soonest + LOOK_AGAIN);
    }

    /** Puts these items in their keys' lines. The other announced items stop waiting, so those behind move up. */
    void awaitKeys(List<Keyed> lockedOut) {
        if (lockedOut.isEmpty() && waits.isEmpty()) {
            return;
        }
        List<Keyed> ticketless = new ArrayList<>();
        Map<WaitingItem, Wait> stillWaiting = new HashMap<>();
        for (Keyed item : lockedOut) {
            Wait wait = waits.remove(item.item());
            if (wait == null) {
                ticketless.add(item);
            } else {
                stillWaiting.put(wait.waiting(), wait);
            }
        }
        List<WaitingItem> done = waits.values().stream().map(Wait::waiting).toList();
        waits.clear();

        KeyWaits tickets = KeyWaits.of(queue);
        tickets.remove(done);
        List<WaitingItem> newcomers =
                holdBackSurplus(ticketless).stream().map(this::withNewTicket).toList();
        tickets.add(newcomers);
        List<WaitingItem> joining = new ArrayList<>(newcomers);
        joining.addAll(stillWaiting.keySet());
        joining.addAll(tickets.after(done, 1));
        for (WaitingItem placed : locks.forItems(tx).join(joining)) {
            Wait wait = stillWaiting.get(placed);
            if (wait != null && wait.misses() > 0) {
                backAfterAMiss = wait;
            }
        }
    }

    /**
     * No more of a batch's items hold a key or wait for it than could hold it at once, since each keeps asking and has its turn
     * before all who come later. Returns the items that are not held back.
     */
    private List<Keyed> holdBackSurplus(List<Keyed> newcomers) {
        SharedKeys shared = new SharedKeys(queue);
        Map<SharedKeys.Group, List<Long>> groups = shared.group(newcomers);
        Map<SharedKeys.Group, List<Long>> waiting =
                shared.group(KeyWaits.of(queue).inGroups(groups.keySet()));
        Set<Long> surplus = new HashSet<>();
        groups.forEach((group, items) -> {
            int out = waiting.getOrDefault(group, List.of()).size()
                    + locks.forItems(tx).holders(group.key(), ownerPrefix(group.batch()));
            items.stream().skip(Math.max(0, maxHolders(group.batch()) - out)).forEach(surplus::add);
        });
        shared.holdBack(surplus);
        return newcomers.stream().filter(item -> !surplus.contains(item.item())).toList();
    }

    private WaitingItem withNewTicket(Keyed item) {
        BatchRow batch = queue.batchOf(item.item());
        return new WaitingItem(item.key(), batch.spec.pool(), item.item(), tx.nextNumber(), maxHolders(batch));
    }

    /** An item that has missed an offer of its key, and that this step put back in line. See {@link KeptSlots}. */
    @Nullable
    Wait backAfterAMiss() {
        return backAfterAMiss;
    }

    static boolean isLockedOut(Tx tx, BatchRow batch) {
        return !tx.list(
                        "SELECT item FROM key_waits WHERE item >= ? AND item < ? ORDER BY item LIMIT 1",
                        Row::number,
                        batch.itemId(0),
                        batch.itemId(batch.spec.total()))
                .isEmpty();
    }

    /** Each key stays taken until its call's cooldown is over. */
    void release(List<Ending> endings) {
        if (!endings.isEmpty()) {
            ItemLocks items = locks.forItems(tx);
            List<WaitingItem> next =
                    items.firstInLine(endings.stream().map(KeyLocks::key).toList());
            KeyWaits.of(queue)
                    .handOver(
                            next,
                            () -> endings.forEach(ending ->
                                    items.release(key(ending), ending.claim().lockLease(), ending.cooldownUntil())));
        }
    }

    private static String key(Ending ending) {
        return Objects.requireNonNull(ending.claim().lockKey());
    }

    /** Makes the items ready that have been offered their keys, so that this step can claim them. */
    void wakeWaiting() {
        KeyWaits.of(queue).wake();
    }
}
