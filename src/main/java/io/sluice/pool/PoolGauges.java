package io.sluice.pool;

import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import io.sluice.common.EnumNames;
import io.sluice.dispatch.PoolMeters;
import io.sluice.queue.BatchState;
import io.sluice.queue.FailureTally;
import io.sluice.queue.Health;
import io.sluice.queue.Pool;
import io.sluice.queue.PoolRow;
import io.sluice.queue.PoolTable;
import io.sluice.store.Bulk;
import io.sluice.store.Replicas;
import io.sluice.store.Sql;
import io.sluice.store.Store;
import io.sluice.store.StoreUnavailableException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Component;

/**
 * The state of the pools, read from their rows at each scrape. Only a pool's runner reports it, so that a sum over the
 * replicas is the true figure.
 */
@Component
final class PoolGauges implements MultiCollector {
    private static final Bulk OLDEST_WAITING = new Bulk("""
            SELECT pool, queued_at FROM batches
            WHERE pool = ?text AND state = ?text AND queued + doubted > 0 AND queued_at <= ?number
            ORDER BY number + 0 LIMIT 1""");

    private final Store store;
    private final Replicas replicas;
    private final PoolMeters meters;
    private final PoolViews views;

    PoolGauges(
            Store store,
            Replicas replicas,
            PoolMeters meters,
            PoolViews views,
            ObjectProvider<PrometheusRegistry> prometheus) {
        this.store = store;
        this.replicas = replicas;
        this.meters = meters;
        this.views = views;
        prometheus.ifAvailable(registry -> registry.register(this));
    }

    @Override
    public MetricSnapshots collect() {
        try {
            return replicas.self().isLive() ? store.read(this::read) : MetricSnapshots.of();
        } catch (StoreUnavailableException e) {
            // Leave these gauges out rather than fail the scrape: the other metrics matter most during an outage.
            return MetricSnapshots.of();
        }
    }

    private MetricSnapshots read(Sql sql) {
        List<PoolRow> all = PoolTable.all(sql);
        all.removeIf(PoolRow::isDeleted);
        meters.keepOnly(all.stream().map(pool -> pool.name).collect(Collectors.toSet()));
        List<PoolRow> mine = all.stream()
                .filter(pool -> pool.runner() == replicas.self().id())
                .toList();
        List<Pool> pools = mine.stream().map(pool -> views.of(sql, pool)).toList();
        Map<String, Double> ages = oldestQueuedSeconds(sql, mine);

        GaugeSnapshot.Builder batches = gauge("sluice_batches", "Stored batches");
        for (PoolRow pool : mine) {
            for (BatchState state : BatchState.values()) {
                batches.dataPoint(point((double) pool.batches(state), pool.name, "state", EnumNames.of(state)));
            }
        }
        GaugeSnapshot.Builder waiting =
                gauge("sluice_pool_waiting", "1 for the reason that queued items are not starting");
        for (Pool pool : pools) {
            if (pool.waitingOn() != null) {
                waiting.dataPoint(point(1, pool.name(), "on", EnumNames.of(pool.waitingOn())));
            }
        }
        GaugeSnapshot.Builder health = gauge("sluice_pool_health", "1 for the pool's health, and 0 for the others");
        for (Pool pool : pools) {
            for (Health state : Health.values()) {
                health.dataPoint(point(pool.health() == state ? 1 : 0, pool.name(), "health", EnumNames.of(state)));
            }
        }
        GaugeSnapshot.Builder failed = gauge("sluice_items_failed_lately", "Items that failed lately, if too many");
        for (int i = 0; i < pools.size(); i++) {
            Pool pool = pools.get(i);
            FailureTally tally = mine.get(i).tally().at(store.now());
            failed.dataPoint(point(tally.isTooMany(pool.health()) ? (double) tally.failed() : 0, pool.name()));
        }
        return MetricSnapshots.of(
                health.build(),
                failed.build(),
                batches.build(),
                waiting.build(),
                each(pools, "sluice_pool_limit", "Slots", Pool::limit),
                each(pools, "sluice_pool_effective_limit", "Slots that back-off leaves in use", Pool::effectiveLimit),
                each(pools, "sluice_pool_reserve", "Slots that batches never take", Pool::reserve),
                each(
                        pools,
                        "sluice_pool_batch_limit",
                        "Slots that the reserve and the window leave to batches",
                        Pool::batchLimit),
                each(
                        pools.stream()
                                .filter(pool -> pool.nextChangeAt() != null)
                                .toList(),
                        "sluice_pool_next_change_timestamp_seconds",
                        "When a window next changes what batches may use",
                        pool -> (double)
                                Objects.requireNonNull(pool.nextChangeAt()).getEpochSecond()),
                each(pools, "sluice_pool_max_permits", "Permits that may be held", Pool::maxPermits),
                each(pools, "sluice_pool_permits", "Permits that are held", Pool::permits),
                each(pools, "sluice_pool_running", "Calls under way", Pool::running),
                each(pools, "sluice_pool_queued", "Items that wait", Pool::queued),
                each(pools, "sluice_pool_queue_capacity", "Items that may wait", Pool::queueCapacity),
                each(pools, "sluice_pool_paused", "1 while the pool is paused", pool -> pool.paused() ? 1 : 0),
                each(pools, "sluice_items_confirming", "Items that the backend is being asked about", Pool::confirming),
                each(pools, "sluice_items_unknown", "Items that await an operator's decision", Pool::unknown),
                each(
                        pools,
                        "sluice_pool_oldest_queued_seconds",
                        "How long the oldest batch with items left has been due",
                        pool -> ages.getOrDefault(pool.name(), 0.0)));
    }

    private Map<String, Double> oldestQueuedSeconds(Sql sql, List<PoolRow> pools) {
        long now = store.now();
        List<Bulk.Values> ranges = new ArrayList<>();
        for (PoolRow pool : pools) {
            BatchState.ACTIVE.stream()
                    .filter(state -> pool.queued() > 0 && pool.batches(state) > 0)
                    .forEach(state -> ranges.add(Bulk.params(pool.name, state.name(), now)));
        }
        Map<String, Double> ages = new HashMap<>();
        sql.listEach(OLDEST_WAITING, ranges, range -> range, row -> Map.entry(row.text(), (now - row.number()) / 1e6))
                .forEach(age -> ages.merge(age.getKey(), age.getValue(), Math::max));
        return ages;
    }

    private static GaugeSnapshot each(List<Pool> pools, String name, String help, ToDoubleFunction<Pool> value) {
        GaugeSnapshot.Builder gauge = gauge(name, help);
        pools.forEach(pool -> gauge.dataPoint(point(value.applyAsDouble(pool), pool.name())));
        return gauge.build();
    }

    private static GaugeSnapshot.Builder gauge(String name, String help) {
        return GaugeSnapshot.builder().name(name).help(help);
    }

    private static GaugeDataPointSnapshot point(double value, String pool, String... moreLabels) {
        return new GaugeDataPointSnapshot(value, Labels.of(moreLabels).add("pool", pool), null);
    }
}
