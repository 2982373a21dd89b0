package io.sluice.queue;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sluice.common.Page;
import io.sluice.common.Sha256;
import io.sluice.store.Sql;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Finds the items that have one {@code itemKey}. */
public final class KeyLookup {
    public record ItemInBatch(String batch, @JsonUnwrapped Item details) {}

    private KeyLookup() {}

    /** Newest first, from below that id. Items of deleted batches are not among them, though they may take the key. */
    public static Page<ItemInBatch> page(Sql sql, String pool, String key, long before, int limit) {
        NewKey sought = new NewKey(KeyHash.of(key, Sha256.newDigest()), 0, 0);
        List<Long> ids = new KeyIndex(sql, pool, List.of(sought))
                .hits().stream()
                        .map(KeyIndex.Hit::item)
                        .filter(id -> id < before)
                        .sorted(Comparator.reverseOrder())
                        .toList();
        List<ItemInBatch> found = new ArrayList<>();
        int bytes = 0;
        for (long id : ids) {
            for (BatchRow batch : BatchTable.toShow(sql, List.of(ItemIds.batch(id)))) {
                Item item = batch.state() == null ? null : ItemPages.one(sql, batch, ItemIds.position(id));
                if (item != null && (found.size() == limit || bytes >= ItemPages.PAGE_BYTES)) {
                    return new Page<>(found, Long.toString(id + 1));
                } else if (item != null) {
                    found.add(new ItemInBatch(batch.spec.id().toString(), item));
                    bytes += item.bytes();
                }
            }
        }
        return new Page<>(found, null);
    }
}
