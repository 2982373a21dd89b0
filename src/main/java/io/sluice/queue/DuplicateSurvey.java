package io.sluice.queue;

import io.sluice.common.Caller;
import io.sluice.json.Json;
import io.sluice.store.Sql;
import io.sluice.store.Store;
import java.util.BitSet;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks for an upload's duplicates by reads alone: for a dry run, to find rows to skip, and to name the first line that
 * is at fault. It decides nothing, since {@link DuplicateGuard} checks again as the upload is stored.
 */
public record DuplicateSurvey(Store store, String pool, Caller caller) {
    /** As many as a batch's {@code skipped} lists. */
    private static final int MOST_NAMED = 200;

    /**
     * The rows that have succeeded before.
     *
     * @param earlier the earlier item in words, for the first few positions
     */
    public record Paid(BitSet positions, NavigableMap<Integer, String> earlier) {
        public Paid() {
            this(new BitSet(), new TreeMap<>());
        }

        void add(int position, EarlierItem item) {
            positions.set(position);
            if (earlier.size() < MOST_NAMED || position < earlier.lastKey()) {
                earlier.put(position, item.describe());
            }
            if (earlier.size() > MOST_NAMED) {
                earlier.pollLastEntry();
            }
        }
    }

    /** Without keys, nothing else would stop a row that has been sent anew from an export. */
    public void requireNewFile(SourceFile file, boolean poolHasItemKey) {
        store.read(sql -> {
            SameFile same = SameFile.toReplace(sql, pool, file, poolHasItemKey);
            if (same != null
                    && !same.mayBeReplacedInPart(file, poolHasItemKey)
                    && Replacements.anyInForce(sql, same.batch().number())) {
                throw same.refusal("some of whose items were sent again since");
            }
            return true;
        });
    }

    /** Gives the id and the value of each of those items that is still stored. The action may be run again. */
    public void forEachValue(Collection<Long> ids, BiConsumer<Long, Json> action) {
        store.read(sql -> {
            EarlierItems.forEachValue(sql, EarlierItems.withIds(sql, ids).values(), action);
            return true;
        });
    }

    /** In the order of the links. */
    public List<Duplicate> refusals(List<ItemLink> exportedRows) {
        ReplaceableItems earlier = store.read(sql -> new ReplaceableItems(sql, exportedRows));
        return exportedRows.stream()
                .flatMap(link -> Stream.ofNullable(earlier.refusal(link)))
                .toList();
    }

    /**
     * Goes through the sorted keys.
     *
     * @param skipping the fields by which rows are skipped, or null to skip none
     * @throws Duplicate the one with the lowest position
     */
    public Paid checkKeys(Iterator<NewKey> sorted, @Nullable ComparedFields skipping) {
        long retainedSince = store.read(sql -> PoolRow.require(PoolTable.find(sql, pool), pool))
                .settings
                .keys()
                .retainedSince(store.now());
        Paid paid = new Paid();
        Duplicate first = null;
        for (KeySlices slices = new KeySlices(sorted); slices.hasNext(); ) {
            List<NewKey> keys = slices.next();
            first = earlierOf(first, Duplicate.firstRepeatedKey(keys));
            // Rows after the first refusal no longer matter, which spares nearly all the look-ups of a repeated file.
            int before = first == null ? Integer.MAX_VALUE : first.position;
            KeyIndex index = store.read(sql -> new KeyIndex(sql, pool, keys));
            List<KeyIndex.Hit> hits = index.hits().stream()
                    .filter(hit -> hit.key().position() < before)
                    .toList();
            if (!hits.isEmpty()) {
                first = earlierOf(
                        first,
                        store.<@Nullable Duplicate>read(sql ->
                                judge(sql, Replacements.withSuccessors(sql, hits), retainedSince, skipping, paid)));
            }
            slices.adapt(keys, index.cost(), false);
        }
        if (first != null) {
            throw first;
        }
        return paid;
    }

    private @Nullable Duplicate judge(
            Sql sql, List<KeyIndex.Hit> hits, long retainedSince, @Nullable ComparedFields skipping, Paid paid) {
        Map<Long, EarlierItem> takers =
                EarlierItems.withIds(sql, hits.stream().map(KeyIndex.Hit::item).toList());
        takers.values().removeIf(item -> item.isBeingUploaded() || !item.takesItsKey(retainedSince));
        List<EarlierItem> succeeded = takers.values().stream()
                .filter(item -> item.state() == ItemState.SUCCEEDED)
                .toList();
        Map<Long, Long> values = skipping == null ? Map.of() : EarlierItems.digests(sql, succeeded, skipping);
        Duplicate first = null;
        for (KeyIndex.Hit hit : hits) {
            EarlierItem taker = takers.get(hit.item());
            int position = hit.key().position();
            // Skipping would tell the caller the state and the values of an item that it may not see.
            if (taker != null
                    && caller.mayUsePool(hit.pool())
                    && Objects.equals(values.get(hit.item()), hit.key().values())) {
                paid.add(position, taker);
            } else if (taker != null && (first == null || position < first.position)) {
                first = Duplicate.takenKey(hit, taker);
            }
        }
        return first;
    }

    private static @Nullable Duplicate earlierOf(@Nullable Duplicate one, @Nullable Duplicate other) {
        return one == null || (other != null && other.position < one.position) ? other : one;
    }
}
