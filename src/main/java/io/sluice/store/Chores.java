package io.sluice.store;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Runs background work on the store. Schedule it by {@code fixedRate}, which gives each run a thread of its own. */
@Component
public final class Chores {
    private static final Logger log = LoggerFactory.getLogger(Chores.class);

    private final Set<String> underWay = ConcurrentHashMap.newKeySet();

    /**
     * Repeats a step for as long as it returns true, unless a chore of that name is already under way. If the store is
     * unavailable, the work is left for next time.
     */
    public void run(String name, BooleanSupplier step) {
        if (!underWay.add(name)) {
            return;
        }
        try {
            boolean more = true;
            while (more) {
                more = step.getAsBoolean();
            }
        } catch (StoreUnavailableException e) {
            log.debug("Could not {}: {}", name, e.detail());
        } finally {
            underWay.remove(name);
        }
    }

    /** As {@link #run}, for work that has one step. */
    public void runOnce(String name, Runnable work) {
        run(name, () -> {
            work.run();
            return false;
        });
    }

    /** Sleeps inside a chore. That puts off its next run, so that a costly chore takes a small share of the time. */
    public static void pause(Duration time) {
        try {
            Thread.sleep(time);
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
    }
}
