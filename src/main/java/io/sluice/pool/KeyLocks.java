package io.sluice.pool;

import static io.sluice.store.Bulk.params;

import io.sluice.lock.Attempt;
import io.sluice.lock.ItemLocks;
import io.sluice.store.Bulk;
import io.sluice.store.Micros;
import io.sluice.store.Row;
import io.sluice.store.Tx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The locks of items that have a {@code lockKey}. An item takes its lock with its claim, so one that must wait holds no
 * slot and one hot key cannot hold up the others.
 */
final class KeyLocks implements Tx.Part {
    /** A locked-out item is woken when its key is let go. It also looks again by itself, about this often. */
    private static final long LOOK_AGAIN = Micros.of(Duration.ofSeconds(10));

    private static final int MOST_ROUNDS = 32;
    private static final Bulk WAIT = new Bulk("INSERT INTO key_waits VALUES (?number, ?text) ON CONFLICT DO NOTHING");
    private static final Bulk STOP_WAITING = new Bulk("DELETE FROM key_waits WHERE item = ?number");
    private static final Bulk FIRST_WAITING =
            new Bulk("SELECT item, lock_key FROM key_waits WHERE lock_key = ?text ORDER BY item LIMIT 8");

    private final Ledger ledger;
    private final Tx tx;
    private final ItemLocks locks;
    private final Set<String> freedKeys = new LinkedHashSet<>();

    record Release(Claim claim, long notBefore) {
        Keyed keyed() {
            return new Keyed(claim.item(), Objects.requireNonNull(claim.lockKey()));
        }
    }

    private KeyLocks(Ledger ledger, ItemLocks locks) {
        this.ledger = ledger;
        this.tx = ledger.tx;
        this.locks = locks;
    }

    static KeyLocks of(Ledger ledger, ItemLocks locks) {
        return ledger.tx.part(KeyLocks.class, _ -> new KeyLocks(ledger, locks));
    }

    /** Names the items that are about to be claimed, so that their locks are loaded together. */
    void announce(List<Keyed> items) {
        locks.announce(tx, items.stream().map(Keyed::key).toList());
        tx.updateEach(STOP_WAITING, items, item -> params(item.item()));
    }

    Attempt tryLock(Claim claim, String key, String owner) {
        return locks.tryAcquire(tx, key, claim.lockLease(), owner, claim.deadline() + claim.cooldown());
    }

    /** The more batches may be waiting, the less often each looks, so that looking takes a steady effort. */
    long nextLook(Attempt.Held held, PoolRow pool) {
        long soonest = tx.now() + 1_000 + pool.activeBatches() / 100 * 1_000_000;
        return Math.clamp(held.until(), soonest, soonest + LOOK_AGAIN);
    }

    void awaitKeys(List<Keyed> lockedOut) {
        tx.updateEach(WAIT, lockedOut, item -> params(item.item(), item.key()));
    }

    static boolean isLockedOut(Tx tx, BatchRow batch) {
        return !tx.list(
                        "SELECT item FROM key_waits WHERE item >= ? AND item < ? ORDER BY item LIMIT 1",
                        Row::number,
                        batch.itemId(0),
                        batch.itemId(batch.spec.total()))
                .isEmpty();
    }

    void release(List<Release> releases) {
        if (releases.isEmpty()) {
            return;
        }
        locks.announce(
                tx, releases.stream().map(release -> release.keyed().key()).toList());
        for (Release release : releases) {
            locks.release(tx, release.keyed().key(), release.claim().lockLease(), release.notBefore());
            // One that is only cooling down will not be reported free, so its next taker must learn when it will be.
            freed(release.keyed().key());
        }
    }

    void freed(String key) {
        freedKeys.add(key);
    }

    /** Wakes one item for each key that was let go. That item's own release will wake the next. */
    void wakeWaiting() {
        for (int round = 0; round < MOST_ROUNDS && !freedKeys.isEmpty(); round++) {
            wakeFromTheFront();
        }
        freedKeys.clear();
    }

    /** Leaves the keys whose first waiters were all in batches that cannot run. */
    private void wakeFromTheFront() {
        List<Keyed> waiting =
                tx.listEach(FIRST_WAITING, freedKeys, Bulk::params, row -> new Keyed(row.number(), row.text()));
        waiting.forEach(item -> ledger.wantBatch(ItemIds.batch(item.item())));
        List<Long> woken = new ArrayList<>();
        for (Keyed item : waiting) {
            if (freedKeys.contains(item.key())) {
                woken.add(item.item());
                BatchRow batch = ledger.findBatch(ItemIds.batch(item.item()));
                if (batch != null && batch.mayStartCalls() && !ledger.poolOf(batch).paused) {
                    freedKeys.remove(item.key());
                }
            }
        }
        freedKeys.retainAll(waiting.stream().map(Keyed::key).collect(Collectors.toSet()));
        tx.updateEach(STOP_WAITING, woken, Bulk::params);
        new KeyOrder(ledger).makeReady(woken);
    }

    @Override
    public void flush() {
        if (!freedKeys.isEmpty()) {
            wakeWaiting();
            ledger.flush();
        }
    }
}
