package io.sluice.queue;

import static io.sluice.store.Bulk.params;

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

    /** The state is compared as an expression, so that neither engine takes the index of states for these. */
    private static final String AND_NEWEST =
            " AND state || '' LIKE ?text AND number + 0 < ?number ORDER BY number + 0 DESC LIMIT ?number";

    private static final String HAS_UNKNOWN = "(unknown > 0 OR (cancel IS NOT NULL AND doubted + confirming > 0))";
    private static final Bulk NEWEST_WITH_UNKNOWN =
            new Bulk("SELECT number FROM batches WHERE pool = ?text AND " + HAS_UNKNOWN + AND_NEWEST);
    private static final Bulk NEWEST_NAMED =
            new Bulk("SELECT number FROM batches WHERE pool = ?text AND name = ?text AND (?flag OR " + HAS_UNKNOWN + ")"
                    + AND_NEWEST);

    /**
     * Which batches to list. Null stands for any pool, state or name.
     *
     * @param unknown whether to list only those that have unknown items
     */
    public record Filter(
            @Nullable Set<String> pools,
            @Nullable BatchState state,
            @Nullable String name,
            boolean unknown) {
        public static final Filter ALL = new Filter(null, null, null, false);

        boolean stillMatches(Batch batch) {
            return (state == null || batch.state() == state)
                    && (!unknown || batch.counts().unknown() > 0);
        }
    }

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

    public static Page<Batch> newest(Sql sql, Filter filter, long before, int limit) {
        List<Long> numbers = filter.equals(Filter.ALL)
                ? sql.list(NEWEST, Row::number, before, limit + 1)
                : newestMatching(sql, filter, before, limit + 1);
        Page<Long> page = Page.of(numbers, limit, String::valueOf);
        return new Page<>(
                numbered(sql, page.entries()).stream()
                        .filter(filter::stillMatches)
                        .toList(),
                page.next());
    }

    /** Reads the newest from each range of an index that can hold matches, and merges them. */
    private static List<Long> newestMatching(Sql sql, Filter filter, long before, int limit) {
        Set<String> names = filter.pools();
        Collection<String> pools = names == null
                ? sql.list("SELECT name FROM pools", Row::text)
                : names.stream().filter(PoolRow.NAME.asMatchPredicate()).toList();
        return newestOfEach(sql, pools, filter, before, limit).stream()
                .distinct()
                .sorted(Comparator.reverseOrder())
                .limit(limit)
                .toList();
    }

    private static List<Long> newestOfEach(Sql sql, Collection<String> pools, Filter filter, long before, int limit) {
        BatchState state = filter.state();
        String states = state == null ? "%" : state.name();
        if (filter.name() != null) {
            return sql.listEach(
                    NEWEST_NAMED,
                    pools,
                    pool -> params(pool, filter.name(), !filter.unknown(), states, before, limit),
                    Row::number);
        } else if (filter.unknown()) {
            return sql.listEach(NEWEST_WITH_UNKNOWN, pools, pool -> params(pool, states, before, limit), Row::number);
        }
        List<Bulk.Values> ranges = new ArrayList<>();
        for (String pool : pools) {
            for (BatchState each : state == null ? List.of(BatchState.values()) : List.of(state)) {
                ranges.add(params(pool, each.name(), before, limit));
            }
        }
        return sql.listEach(NEWEST_IN_STATE, ranges, range -> range, Row::number);
    }
}
