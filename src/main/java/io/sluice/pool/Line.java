package io.sluice.pool;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A pool's waiting batches. They stay in the store, and a step looks only at the front, so their number costs nothing.
 * A batch with an item ready stands in a lane; one that will have one later is asleep. Batches for a struggling backend
 * move to a side lane of that backend's, so that they cannot hide the batches behind them.
 */
final class Line {
    private static final int WOKEN_AT_ONCE = 500;
    private static final Comparator<BatchRow> ORDER =
            Comparator.<BatchRow>comparingLong(batch -> -(long) batch.priority).thenComparingLong(batch -> batch.turn);

    private final Ledger ledger;
    private final PoolRow pool;

    Line(Ledger ledger, PoolRow pool) {
        this.ledger = ledger;
        this.pool = pool;
    }

    void wakeSleepers() {
        long now = ledger.tx.now();
        if (pool.wakeAt > now) {
            return;
        }
        // Most often only one is due, so start small.
        List<BatchRow> sleepers = firstToWake(2);
        if (sleepers.size() >= 2 && sleepers.get(1).wakeAt <= now) {
            sleepers = firstToWake(WOKEN_AT_ONCE);
        }
        pool.wakeAt = sleepers.size() >= WOKEN_AT_ONCE ? sleepers.get(WOKEN_AT_ONCE - 1).wakeAt : Times.NEVER;
        for (BatchRow batch : sleepers) {
            if (batch.wakeAt <= now) {
                ledger.change(batch, () -> {});
            }
            pool.wakeAt = Math.min(pool.wakeAt, batch.wakeAt);
        }
    }

    @Nullable
    BatchRow nextToWake() {
        List<BatchRow> sleepers = firstToWake(1);
        return sleepers.isEmpty() ? null : sleepers.getFirst();
    }

    private List<BatchRow> firstToWake(int count) {
        ledger.adopt(BatchTable.firstToWake(ledger.tx, pool.name, count + ledger.unwritten()));
        return ledger.adopted(pool).stream()
                .filter(batch -> batch.wakeAt != Times.NEVER)
                .sorted(Comparator.comparingLong(batch -> batch.wakeAt))
                .toList();
    }

    /** Loads at least that many batches from the front of each open lane. */
    void load(int count, Predicate<String> sideLaneIsOpen) {
        List<String> lanes = new ArrayList<>(List.of(BatchRow.MAIN_LANE));
        pool.sideLanes.stream().filter(sideLaneIsOpen).forEach(lanes::add);
        if (!ledger.recallAllQueued(pool)) {
            ledger.adopt(BatchTable.frontOfLanes(ledger.tx, pool.name, lanes, count + ledger.unwritten()));
        }
        if (lanes.size() > 1) {
            front().forEach(batch -> lanes.remove(batch.lane));
            lanes.forEach(pool.sideLanes::remove);
        }
    }

    /** The loaded batches that have an item ready, in the order of their turns. */
    List<BatchRow> front() {
        return ledger.adopted(pool).stream()
                .filter(batch -> batch.lane != null)
                .sorted(ORDER)
                .toList();
    }

    void moveAside(BatchRow batch, String backend) {
        pool.sideLanes.add(backend);
        ledger.change(batch, () -> batch.lane = backend);
    }
}
