package io.sluice.lock;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.common.LongWork;
import io.sluice.store.Chores;
import io.sluice.store.Replicas;
import io.sluice.store.Row;
import io.sluice.store.Store;
import io.sluice.store.StoreUnavailableException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Walks all the locks, on one replica, to count them and to delete those that expired and that nobody has asked for
 * since. No rule depends on it. A walk spares every acquire an index on expiry; the more locks, the rarer it is.
 */
@Component
final class LockSweeper {
    private static final int KEYS_A_STEP = 10_000;
    private static final int KEYS_A_SLICE = 200;

    private static final String STEP = """
            SELECT max(key), count(*), count(*) FILTER (WHERE last_end > ?), count(*) FILTER (WHERE first_end <= ?)
            FROM (SELECT key, min(expires_at) AS first_end, max(expires_at) AS last_end
                  FROM lock_holds WHERE key > ? GROUP BY key ORDER BY key LIMIT ?) some_keys""";
    private static final String EXPIRED =
            "SELECT DISTINCT key FROM lock_holds WHERE key > ? AND key <= ? AND expires_at <= ?";

    private final Store store;
    private final LockStore locks;
    private final Replicas replicas;
    private final Chores chores;
    private final Pace pace = new Pace(Duration.ofNanos(30_000));
    private volatile long heldAtLastWalk;

    private record Step(@Nullable String lastKey, int keys, int held, int withExpired) {}

    LockSweeper(Store store, LockStore locks, Replicas replicas, Chores chores, MeterRegistry meters) {
        this.store = store;
        this.locks = locks;
        this.replicas = replicas;
        this.chores = chores;
        Gauge.builder("sluice.locks.held", this::held)
                .description("Keys that are held. One replica reports them all")
                .register(meters);
    }

    /** Exact while the locks are few enough for one step; past that, as of the last walk. */
    private long held() {
        if (!replicas.isOldest()) {
            return 0;
        }
        try {
            Step first = step("");
            return first.keys() < KEYS_A_STEP ? first.held() : Math.max(first.held(), heldAtLastWalk);
        } catch (StoreUnavailableException e) {
            return heldAtLastWalk;
        }
    }

    @Scheduled(fixedRate = 1_000)
    void sweep() {
        if (replicas.isOldest() && pace.isRested()) {
            chores.run("sweep the locks", () -> {
                heldAtLastWalk = LongWork.call(this::walk);
                pace.restAfter(heldAtLastWalk);
                return false;
            });
        }
    }

    private long walk() {
        long held = 0;
        String after = "";
        while (true) {
            String from = after;
            Step step = step(from);
            held += step.held();
            if (step.withExpired() > 0) {
                drop(store.read(sql -> sql.list(EXPIRED, Row::text, from, step.lastKey(), store.now())));
            }
            if (step.lastKey() == null || step.keys() < KEYS_A_STEP) {
                return held;
            }
            after = step.lastKey();
        }
    }

    private Step step(String after) {
        long now = store.now();
        return store.read(sql -> sql.list(
                        STEP,
                        row -> new Step(row.textOrNull(), row.integer(), row.integer(), row.integer()),
                        now,
                        now,
                        after,
                        KEYS_A_STEP))
                .getFirst();
    }

    private void drop(List<String> keys) {
        for (int from = 0; from < keys.size(); from += KEYS_A_SLICE) {
            List<String> slice = keys.subList(from, Math.min(keys.size(), from + KEYS_A_SLICE));
            store.writeSlice(locks.command(slice, rules -> rules.turns.served(slice)));
        }
    }

    /** A replica can join a line just after it was taken for dead, and then die before it finds out. */
    @Scheduled(initialDelay = 5_000, fixedRate = 5_000)
    void lapseStragglers() {
        if (store.isShared() && replicas.isOldest()) {
            chores.run("lapse the waiters of dead replicas", () -> {
                List<Place> stragglers = store.read(sql -> new LockRows(sql).placesOfTheDead());
                return !stragglers.isEmpty()
                        && store.write(tx -> {
                            locks.lapseTheDead(tx);
                            return false;
                        });
            });
        }
    }
}
