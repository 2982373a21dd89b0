package io.sluice.lock;

import io.sluice.store.Micros;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Serves the batch items in the lines, at one instant. An item can take its key only when its pool claims it. So when
 * it is first, its share of the key is kept for it for a moment by a hold called an offer. If the offer expires, the
 * key goes to the next in line.
 */
final class ItemOffers {
    private static final long OFFER = Micros.of(ItemLocks.OFFER);

    private final WorkingCopy copy;
    private final Supplier<ItemWaits> pools;
    private final long now;
    private final Deque<Hold> missed = new ArrayDeque<>();

    ItemOffers(WorkingCopy copy, Supplier<ItemWaits> pools, long now) {
        this.copy = copy;
        this.pools = pools;
        this.now = now;
    }

    /** Offers the key to the item, or passes over an item that cannot start. Returns the locks to serve again. */
    List<Lock> serve(PlaceInLine head, Lock lock, HandOffs handOffs) {
        WaitingItem item = head.asItem();
        ItemWaits items = pools.get();
        // While the key has room for nobody the item delays nobody, so its pool is not yet asked if it can start.
        WaitingItem able = lock.hasRoomFor(Integer.MAX_VALUE) ? items.firstThatMayStart(item) : item;
        if (!item.equals(able)) {
            replace(head, lock, able);
        } else if (lock.offerTo(item.item()) != null) {
            replace(head, lock, items.nextThatMayStart(item));
        } else if (lock.hasRoomFor(item.maxHolders())) {
            // A shared key may have room for more, so the pool's next item joins the line before others are served.
            replace(head, lock, item.maxHolders() == Mode.ALONE ? null : items.nextThatMayStart(item));
            Acquisition offer =
                    Acquisition.ofItem(lock.key, head.lease(), items.offered(item.item()), item.maxHolders(), OFFER);
            handOffs.grant(offer, head.waiterId(), List.of(lock));
        } else {
            if (lock.hasMoved()) {
                items.wakeAt(item.item(), lock.roomAt(item.maxHolders(), now));
            }
            return List.of();
        }
        return List.of(lock);
    }

    /** Gives a pool's place to another of its items, which stands where its own ticket puts it. */
    private void replace(PlaceInLine place, Lock lock, @Nullable WaitingItem next) {
        copy.leave(place.waiterId(), place.lease(), List.of(lock));
        if (next != null) {
            copy.join(List.of(PlaceInLine.of(next)));
        }
    }

    void noteMiss(Hold offer) {
        missed.add(offer);
    }

    /**
     * The place that the pool kept when it was offered a shared key. If the offer expires that place must go, or each
     * item of a pool that cannot run would keep the others waiting in turn.
     */
    List<PlaceInLine> placeKeptWith(Hold hold) {
        return hold.isOffer() && hold.maxHolders() != Mode.ALONE && hold.lease() != null
                ? copy.placesOf(List.of(hold.lease()))
                : List.of();
    }

    void reportMisses() {
        while (!missed.isEmpty()) {
            pools.get().missed(PlaceInLine.itemIn(missed.remove().waiterId()));
        }
    }
}
