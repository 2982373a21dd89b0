package io.sluice.queue;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pool's waiting batches. A step loads only the first few, so their number costs nothing. A batch with an item ready
 * is in a lane, and one that will have an item ready later is asleep. Batches for a throttled backend move to a side
 * lane, so that they cannot hide the batches behind them in the main lane.
 */
public final class ReadyBatches {
    private static final int WOKEN_AT_ONCE = 500;
    private static final Comparator<BatchRow> ORDER =
            Comparator.<BatchRow>comparingLong(batch -> -(long) batch.priority).thenComparingLong(batch -> batch.turn);

    private final QueueTx queue;
    private final PoolRow pool;

    public ReadyBatches(QueueTx queue, PoolRow pool) {
        this.queue = queue;
        this.pool = pool;
    }

    /** Wakes the batches whose time has come, and expires those whose time is up. */
    public void wakeSleepers() {
        long now = queue.tx.now();
        if (pool.wakeAt > now) {
            return;
        }
        // Most often only one is due, so start small.
        List<BatchRow> first = firstToChange(2);
        if (first.size() >= 2 && first.get(1).changesAt() <= now) {
            first = firstToChange(WOKEN_AT_ONCE);
        }
        long next = first.size() >= WOKEN_AT_ONCE ? first.get(WOKEN_AT_ONCE - 1).changesAt() : Moment.NEVER;
        queue.change(pool, it -> it.wakeAt(next));
        for (BatchRow batch : first) {
            if (batch.changesAt() <= now) {
                queue.change(batch, _ -> {});
            }
            queue.change(pool, it -> it.wakeAt(Math.min(pool.wakeAt, batch.changesAt())));
        }
    }

    @Nullable
    public BatchRow nextToWake() {
        if (pool.wakeAt == Moment.NEVER) {
            return null;
        }
        queue.adopt(BatchTable.firstToWake(queue.tx, pool.name, 1 + queue.unwrittenBatches()));
        List<BatchRow> sleepers = loadedBy(batch -> batch.wakeAt);
        return sleepers.isEmpty() ? null : sleepers.getFirst();
    }

    private List<BatchRow> firstToChange(int count) {
        queue.adopt(BatchTable.firstToWakeOrExpire(queue.tx, pool.name, count + queue.unwrittenBatches()));
        return loadedBy(BatchRow::changesAt);
    }

    /** The loaded batches that have such a time, earliest first. */
    private List<BatchRow> loadedBy(ToLongFunction<BatchRow> time) {
        return queue.adopted(pool).stream()
                .filter(batch -> time.applyAsLong(batch) != Moment.NEVER)
                .sorted(Comparator.comparingLong(time))
                .toList();
    }

    /** Loads at least that many batches from the front of each open lane. */
    public void load(int count, Predicate<String> sideLaneIsOpen) {
        List<String> lanes = new ArrayList<>(List.of(BatchRow.MAIN_LANE));
        pool.sideLanes.stream().filter(sideLaneIsOpen).forEach(lanes::add);
        if (!queue.recallAllQueued(pool)) {
            queue.adopt(BatchTable.frontOfLanes(queue.tx, pool.name, lanes, count + queue.unwrittenBatches()));
        }
        if (lanes.size() > 1) {
            front().forEach(batch -> lanes.remove(batch.lane));
            queue.change(pool, it -> it.dropSideLanes(lanes));
        }
    }

    /** The loaded batches that have an item ready, in the order of their turns. */
    public List<BatchRow> front() {
        return queue.adopted(pool).stream()
                .filter(batch -> batch.lane != null)
                .sorted(ORDER)
                .toList();
    }

    /** Returns false if it was in that backend's lane already. */
    public boolean moveAside(BatchRow batch, String backend) {
        boolean moves = !backend.equals(batch.lane);
        if (moves) {
            queue.change(batch, it -> it.moveToLane(backend));
        }
        return moves;
    }

    public Stream<String> sideLanes() {
        return pool.sideLanes.stream();
    }

    /** Drops the batches whose {@code blockFor} has passed. Returns whether any other is still blocking its request. */
    public boolean dropExpiredBlocks() {
        List<BatchRow> blocking = front().stream().filter(BatchRow::isBlocking).toList();
        for (BatchRow batch : blocking) {
            if (batch.blockDeadline <= queue.tx.now()) {
                queue.change(batch, BatchTransitions::withdraw);
            }
        }
        return blocking.stream().anyMatch(BatchRow::isBlocking);
    }
}
