package io.sluice.store;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.stereotype.Component;

/**
 * Notices at start-up that the embedded store was last written at a later time than it is now. It then moves the stored
 * times at which work goes on back by as much, so that no pool stalls.
 */
@Component
public record ClockSetBack(Store store, ObjectProvider<Deadlines> features) implements SmartInitializingSingleton {
    private static final Logger log = LoggerFactory.getLogger(ClockSetBack.class);

    /**
     * A bean that moves its feature's deadlines. One that must never come early stays, such as the end of a lock, a
     * cooldown or retention, because the clock may yet be set forward again.
     */
    public interface Deadlines {
        void moveBack(Tx tx, long micros);
    }

    @Override
    public void afterSingletonsInstantiated() {
        long moved = store.isShared() ? 0 : store.write(this::moveDeadlines);
        if (moved > 0) {
            log.warn(
                    "The clock is {} behind the last write, so deadlines were moved back too",
                    Micros.toDuration(moved));
        }
    }

    private long moveDeadlines(Tx tx) {
        long back = tx.one("SELECT written_at FROM gate", Row::number) - tx.now();
        if (back > 0) {
            features.forEach(feature -> feature.moveBack(tx, back));
            tx.update("UPDATE gate SET written_at = ?", tx.now());
        }
        return back;
    }
}
