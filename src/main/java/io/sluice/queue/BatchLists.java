package io.sluice.queue;

import io.sluice.common.Page;
import io.sluice.store.Bulk;
import io.sluice.store.Row;
import io.sluice.store.Sql;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads batches as callers see them. */
public final class BatchLists {
    private static final String NEWEST =
            "SELECT number FROM batches WHERE number < ? AND state IS NOT NULL ORDER BY number DESC LIMIT ?";
    private static final Bulk NEWEST_IN_STATE = new Bulk("""
            SELECT number FROM batches WHERE pool = ?text AND state = ?text AND number + 0 < ?number
            ORDER BY number + 0 DESC LIMIT ?number""");

    private BatchLists() {}

    /** The batches with those numbers, in that order, less any that are still being uploaded or are deleted. */
    public static List<Batch> numbered(Sql sql, Collection<Long> numbers) {
        List<BatchRow> rows = BatchTable.toShow(sql, numbers);
        rows.removeIf(batch -> batch.state() == null);
        Set<String> pools = rows.stream().map(batch -> batch.spec.pool()).collect(Collectors.toSet());
        Map<String, Integer> limits = PoolTable.named(sql, pools).stream()
                .collect(Collectors.toMap(pool -> pool.name, pool -> pool.settings.limit()));
        return rows.stream()
                .map(batch -> batch.view(limits.getOrDefault(batch.spec.pool(), 0)))
                .toList();
    }

    public static Page<Batch> newest(
            Sql sql, @Nullable Set<String> pools, @Nullable BatchState state, long before, int limit) {
        List<Long> numbers = pools == null && state == null
                ? sql.list(NEWEST, Row::number, before, limit + 1)
                : newestMatching(sql, pools, state, before, limit + 1);
        Page<Long> page = Page.of(numbers, limit, String::valueOf);
        return new Page<>(
                numbered(sql, page.entries()).stream()
                        .filter(batch -> state == null || batch.state() == state)
                        .toList(),
                page.next());
    }

    /** Reads the newest of each pool and state, which one index serves, and merges them. */
    private static List<Long> newestMatching(
            Sql sql, @Nullable Set<String> names, @Nullable BatchState state, long before, int limit) {
        Collection<String> pools = names == null
                ? sql.list("SELECT name FROM pools", Row::text)
                : names.stream().filter(PoolRow.NAME.asMatchPredicate()).toList();
        List<Bulk.Values> ranges = new ArrayList<>();
        for (String pool : pools) {
            for (BatchState each : state == null ? List.of(BatchState.values()) : List.of(state)) {
                ranges.add(Bulk.params(pool, each.name(), before, limit));
            }
        }
        return sql.listEach(NEWEST_IN_STATE, ranges, range -> range, Row::number).stream()
                .distinct()
                .sorted(Comparator.reverseOrder())
                .limit(limit)
                .toList();
    }
}
