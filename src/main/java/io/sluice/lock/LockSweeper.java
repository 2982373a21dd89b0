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
import java.util.stream.Gatherers;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Counts the held locks and deletes expired holds that nobody has asked for since, on one replica. No rule depends on
 * it. It scans all keys, since an index on expiry would slow every acquire, and scans less often the longer that takes.
 */
@Component
final class LockSweeper {
    private static final int KEYS_A_STEP = 10_000;
    private static final int KEYS_A_SLICE = 200;

    /**
     * The pause is this many times the walk. That follows the time and not the number of keys, since while a snapshot
     * is open on PostgreSQL a walk must also step over all the holds that have ended since it began.
     */
    private static final int PAUSE_IN_WALKS = 20;

    private static final String STEP = """
            SELECT max(key), count(*), count(*) FILTER (WHERE (last_end > ? OR last_kept > ?) AND key >= ?),
                   count(*) FILTER (WHERE first_end <= ?)
            FROM (SELECT key, min(expires_at) AS first_end, max(expires_at) AS last_end, max(kept_until) AS last_kept
                  FROM lock_holds WHERE key > ? GROUP BY key ORDER BY key LIMIT ?) some_keys""";
    private static final String EXPIRED =
            "SELECT DISTINCT key FROM lock_holds WHERE key > ? AND key <= ? AND expires_at <= ?";

    private final Store store;
    private final LockStore locks;
    private final Replicas replicas;
    private final Chores chores;
    private volatile long heldAtLastWalk;

    private record KeyRange(@Nullable String lastKey, int keys, int held, int withExpired) {}

    private record Walk(long held, Duration reading) {}

    LockSweeper(Store store, LockStore locks, Replicas replicas, Chores chores, MeterRegistry meters) {
        this.store = store;
        this.locks = locks;
        this.replicas = replicas;
        this.chores = chores;
        Gauge.builder("sluice.locks.held", this::held)
                .description("Keys that are held. One replica reports them all")
                .register(meters);
    }

    /** Exact while one query can count all the locks. With more, it is the count of the last walk. */
    private long held() {
        if (!replicas.isOldest()) {
            return 0;
        }
        try {
            KeyRange first = step("");
            return first.keys() < KEYS_A_STEP ? first.held() : Math.max(first.held(), heldAtLastWalk);
        } catch (StoreUnavailableException e) {
            return heldAtLastWalk;
        }
    }

    @Scheduled(fixedRate = 1_000)
    void sweep() {
        if (replicas.isOldest()) {
            chores.runOnce("sweep the locks", () -> {
                Walk walk = LongWork.call(this::walk);
                heldAtLastWalk = walk.held();
                Chores.pause(walk.reading().multipliedBy(PAUSE_IN_WALKS));
            });
        }
    }

    private Walk walk() {
        long readingNanos = 0;
        long held = 0;
        String after = "";
        while (true) {
            String from = after;
            long began = System.nanoTime();
            KeyRange step = step(from);
            readingNanos += System.nanoTime() - began;
            held += step.held();
            if (step.withExpired() > 0) {
                store.read(sql -> sql.list(EXPIRED, Row::text, from, step.lastKey(), store.now())).stream()
                        .gather(Gatherers.windowFixed(KEYS_A_SLICE))
                        .forEach(keys -> store.writeSlice(locks.command(keys, rules -> rules.handOffs.served(keys))));
            }
            if (step.lastKey() == null || step.keys() < KEYS_A_STEP) {
                return new Walk(held, Duration.ofNanos(readingNanos));
            }
            after = step.lastKey();
        }
    }

    private KeyRange step(String after) {
        long now = store.now();
        return store.read(sql -> sql.one(
                STEP,
                row -> new KeyRange(row.textOrNull(), row.integer(), row.integer(), row.integer()),
                now,
                now,
                LockKeys.LOWEST,
                now,
                after,
                KEYS_A_STEP));
    }

    /** A replica can put a waiter in line just after it was taken for dead, and no roster change then removes it. */
    @Scheduled(initialDelay = 5_000, fixedRate = 5_000)
    void evictLateWaiters() {
        if (store.isShared() && replicas.isOldest()) {
            chores.runOnce("evict the waiters of dead replicas", () -> {
                if (!store.read(sql -> new LockRows(sql).placesOfDeadReplicas()).isEmpty()) {
                    store.write(locks::evictWaitersOfDeadReplicas);
                }
            });
        }
    }
}
