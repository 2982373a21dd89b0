package io.sluice.store;

import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Whether the store takes writes. After a failure it tries one of its own until that succeeds, since an unready replica
 * gets no requests that could show it. It is part of readiness and not of liveness: a restart would not help.
 */
@Component
final class StoreHealthIndicator implements HealthIndicator {
    /** A write of one page can still fit on a disk that has no room for any useful one. */
    private static final int PROBE_BYTES = 64 << 10;

    private final Store store;
    private final Replicas replicas;
    private final Chores chores;
    private volatile @Nullable String refusal;

    StoreHealthIndicator(Store store, Replicas replicas, Chores chores) {
        this.store = store;
        this.replicas = replicas;
        this.chores = chores;
    }

    @Override
    public Health health() {
        String cause = refusal;
        if (cause == null && !replicas.self().isLive()) {
            cause = "This replica cannot renew its membership in the store.";
        }
        return (cause == null ? Health.up() : Health.status(new Status(Status.DOWN.getCode(), cause))).build();
    }

    @Scheduled(fixedRate = 500)
    void check() {
        chores.runOnce("probe the store", () -> {
            if (replicas.isRunning()
                    && (store.hasFailedSinceLastAsked()
                            || refusal != null
                            || !replicas.self().isLive())) {
                refusal = probe();
            }
        });
    }

    private @Nullable String probe() {
        byte[] incompressible = new byte[PROBE_BYTES];
        ThreadLocalRandom.current().nextBytes(incompressible);
        try {
            store.write(tx -> tx.update("UPDATE gate SET probe = ?", (Object) incompressible)
                    + tx.update("UPDATE gate SET probe = NULL"));
            return null;
        } catch (StoreUnavailableException e) {
            return e.reason;
        }
    }
}
