package io.sluice.lock;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What batch items do to the locks, in the transaction that claims or records them. */
public final class ItemLocks {
    /** How long a key is kept for the item that is first in line. A runner that hears no signals polls this often. */
    public static final Duration OFFER = Duration.ofSeconds(1);

    /** The {@code maxHolders} of an item that wants its key to itself. */
    public static final int ALONE = Mode.ALONE;

    public static final int MOST_HOLDERS = LockRequest.MOST_HOLDERS;

    /** Begins every item's lease. No caller's lease has a colon, so no caller can renew or release an item's lock. */
    static final String PREFIX = "item:";

    private static final long RETRY_MICROS = 1_000_000;

    private final WorkingCopy copy;
    private final HandOffs handOffs;
    private final long now;

    ItemLocks(WorkingCopy copy, HandOffs handOffs, long now) {
        this.copy = copy;
        this.handOffs = handOffs;
        this.now = now;
    }

    /** Names keys that are about to be used. The next use of any key loads them all in one query. */
    public void announce(Collection<String> keys) {
        copy.announce(keys);
    }

    /** Says that these keys are probably free, so that they need not be loaded before the commit. */
    public void expectFree(Collection<String> keys) {
        copy.expectFree(keys);
    }

    /**
     * Takes the key, if it has been offered to this item or has room with nobody in line. A lease that already holds
     * the key gets its fence again.
     *
     * @param maxHolders as of a shared request, or {@link #ALONE}
     */
    public ItemLockResult tryAcquire(
            String key, long item, String lease, String owner, int maxHolders, long expiresAt) {
        Lock lock = handOffs.served(List.of(key)).getFirst();
        Hold own = lock.heldBy(PREFIX + lease);
        if (own != null) {
            lock.put(own.renewed(expiresAt - now, now));
            return new ItemLockResult.Acquired(own.fence());
        }
        Hold offer = lock.offerTo(item);
        if (offer != null) {
            lock.remove(offer);
        } else if (!lock.isOpenTo(maxHolders)) {
            return new ItemLockResult.Held(
                    lock.hasRoomFor(maxHolders) ? now + RETRY_MICROS : lock.roomAt(maxHolders, now));
        }
        Acquisition asked = Acquisition.ofItem(key, PREFIX + lease, owner, maxHolders, expiresAt - now);
        long fence = handOffs.grant(asked, Hold.NO_WAITER, List.of(lock))
                .holds()
                .getFirst()
                .fence();
        handOffs.serve(List.of(lock));
        return new ItemLockResult.Acquired(fence);
    }

    /**
     * Puts the items in their keys' lines. A pool has one place in a line, which goes to its item with the lowest ticket.
     * Returns the items that got a place.
     */
    public List<WaitingItem> join(Collection<WaitingItem> items) {
        Map<String, PlaceInLine> earliest = new HashMap<>();
        for (WaitingItem item : items) {
            PlaceInLine place = PlaceInLine.of(item);
            earliest.merge(place.lease(), place, (one, other) -> one.ticket() < other.ticket() ? one : other);
        }
        copy.announce(items.stream().map(WaitingItem::key).toList());
        for (PlaceInLine present : copy.placesOf(List.copyOf(earliest.keySet()))) {
            PlaceInLine wanted = earliest.get(present.lease());
            if (wanted != null && wanted.ticket() < present.ticket()) {
                handOffs.leave(present);
            } else {
                earliest.remove(present.lease());
            }
        }
        earliest.values().forEach(place -> copy.join(List.of(place)));
        handOffs.served(earliest.values().stream().map(PlaceInLine::key).toList());
        return earliest.values().stream().map(PlaceInLine::asItem).toList();
    }

    /** Loads the keys, and returns the items that are first in their lines. */
    public List<WaitingItem> firstInLine(Collection<String> keys) {
        copy.announce(keys);
        List<WaitingItem> first = new ArrayList<>();
        for (String key : keys) {
            PlaceInLine head = copy.get(key).head();
            if (head != null && head.isItem()) {
                first.add(head.asItem());
            }
        }
        return first.stream().distinct().toList();
    }

    /** How many running items hold the key under a name that begins so. */
    public int holders(String key, String ownerPrefix) {
        return (int) copy.get(key).holds().stream()
                .filter(hold -> hold.lease() != null && hold.lease().startsWith(PREFIX))
                .filter(hold -> hold.owner() != null && hold.owner().startsWith(ownerPrefix))
                .count();
    }

    /** Ends the lease, if it holds the key. The key stays taken until {@code notBefore}. */
    public void release(String key, String lease, long notBefore) {
        List<Lock> locks = handOffs.served(List.of(key));
        Hold own = locks.getFirst().heldBy(PREFIX + lease);
        if (own != null) {
            handOffs.end(own, notBefore);
            handOffs.serve(locks);
        }
    }
}
