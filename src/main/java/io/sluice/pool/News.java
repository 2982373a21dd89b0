package io.sluice.pool;

import io.sluice.store.Tx;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one transaction did to pools and batches that others should hear of once it has committed. */
final class News {
    /** The batches that started, paused, ended or were deleted. */
    final Set<BatchRow> milestones = new HashSet<>();

    final Map<String, PoolRow> pools = new HashMap<>();
    final Map<Fate, Integer> fates = new HashMap<>();

    private final Tx tx;
    private final EndListener endListener;

    record Fate(String pool, ItemState state) {}

    record Before(@Nullable BatchState state, boolean ended, Batch.Counts counts) {
        static Before of(BatchRow batch) {
            return new Before(batch.state(), batch.finishedAt != null, batch.counts());
        }
    }

    News(Tx tx, EndListener endListener) {
        this.tx = tx;
        this.endListener = endListener;
    }

    void batchChanged(Before before, BatchRow batch, PoolRow pool) {
        Before now = Before.of(batch);
        if (before.state() == null) {
            return;
        }
        if (before.state() != now.state() || before.ended() != now.ended()) {
            milestones.add(batch);
        }
        String callbackUrl = batch.spec.callbackUrl();
        if (now.ended() && !before.ended() && callbackUrl != null) {
            endListener.batchEnded(tx, batch.view(pool.settings.limit()), callbackUrl);
        }
        count(
                pool,
                ItemState.SUCCEEDED,
                now.counts().succeeded() - before.counts().succeeded());
        count(pool, ItemState.FAILED, now.counts().failed() - before.counts().failed());
        count(pool, ItemState.UNKNOWN, now.counts().unknown() - before.counts().unknown());
        count(
                pool,
                ItemState.CANCELLED,
                now.counts().cancelled() - before.counts().cancelled());
    }

    void poolChanged(PoolRow pool) {
        pools.put(pool.name, pool);
    }

    private void count(PoolRow pool, ItemState state, int items) {
        if (items > 0) {
            fates.merge(new Fate(pool.name, state), items, Integer::sum);
        }
    }
}
