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
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The rules of {@code lockKey}. Only a key's first unfinished item in a batch is ever ready, and it takes the lock with
 * its claim, so an item that must wait holds no slot and one hot key cannot hold up the others.
 */
final class KeyOrder implements Tx.Part {
    /** A locked-out item is woken when its key is let go. It also looks again by itself, about this often. */
    private static final long LOOK_AGAIN = Micros.of(Duration.ofSeconds(10));

    private static final int MOST_ROUNDS = 32;
    private static final Bulk FIRST_UNFINISHED = new Bulk("""
            SELECT id, stage < 2 AND ready_at IS NULL FROM items
            WHERE batch = ?number AND lock_key = ?text AND lock_key IS NOT NULL AND stage <= 2
            ORDER BY position LIMIT 1""");
    private static final Bulk MAKE_READY =
            new Bulk("UPDATE items SET ready_at = ?number WHERE id = ?number AND stage + 0 < 2");
    private static final Bulk WAIT = new Bulk("INSERT INTO key_waits VALUES (?number, ?text) ON CONFLICT DO NOTHING");
    private static final Bulk STOP_WAITING = new Bulk("DELETE FROM key_waits WHERE item = ?number");
    private static final Bulk FIRST_WAITING =
            new Bulk("SELECT item, lock_key FROM key_waits WHERE lock_key = ?text ORDER BY item LIMIT 8");

    private final Ledger ledger;
    private final Tx tx;
    private final ItemLocks locks;
    private final Set<String> freedKeys = new LinkedHashSet<>();

    record Keyed(long item, String key) {}

    /** {@code finished} says that the item will not be tried again, so the next of its key may go. */
    record Release(Claim claim, long notBefore, boolean finished) {
        Keyed keyed() {
            return new Keyed(claim.item(), Objects.requireNonNull(claim.lockKey()));
        }
    }

    private KeyOrder(Ledger ledger, ItemLocks locks) {
        this.ledger = ledger;
        this.tx = ledger.tx;
        this.locks = locks;
    }

    static KeyOrder of(Ledger ledger, ItemLocks locks) {
        return ledger.tx.part(KeyOrder.class, _ -> new KeyOrder(ledger, locks));
    }

    /** Of those items, which are about to be claimed, the ones that no earlier item of their key is ahead of. */
    Set<Long> firstOfTheirKeys(List<Keyed> items) {
        locks.announce(tx, items.stream().map(Keyed::key).toList());
        tx.updateEach(STOP_WAITING, items, item -> params(item.item()));
        return new HashSet<>(tx.listEach(FIRST_UNFINISHED, items, KeyOrder::inItsBatch, Row::number));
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
        promoteAfter(
                releases.stream().filter(Release::finished).map(Release::keyed).toList());
    }

    /** Makes the next item of each of these items' keys ready. */
    void promoteAfter(List<Keyed> finished) {
        record First(long item, boolean behindAnother) {}
        List<First> firsts = tx.listEach(
                FIRST_UNFINISHED, finished, KeyOrder::inItsBatch, row -> new First(row.number(), row.flag()));
        makeReady(firsts.stream()
                .filter(First::behindAnother)
                .map(First::item)
                .distinct()
                .toList());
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
        makeReady(woken);
    }

    private void makeReady(Collection<Long> items) {
        tx.updateEach(MAKE_READY, items, item -> params(tx.now(), item));
        for (long number : items.stream().map(ItemIds::batch).distinct().toList()) {
            BatchRow batch = ledger.findBatch(number);
            if (batch != null) {
                ledger.change(batch, () -> batch.noteReady(tx.now()));
            }
        }
    }

    private static Bulk.Values inItsBatch(Keyed item) {
        return params(ItemIds.batch(item.item()), item.key());
    }

    @Override
    public void flush() {
        if (!freedKeys.isEmpty()) {
            wakeWaiting();
            ledger.flush();
        }
    }
}
