package io.sluice.store;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Runs background work on the store. Call it from a {@code fixedRate} schedule, whose runs don't hold others up. */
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
}
