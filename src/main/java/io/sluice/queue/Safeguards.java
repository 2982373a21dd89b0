package io.sluice.queue;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What keeps an upload from repeating an earlier one.
 *
 * @param fileDigest of the file that it came from; null for a JSON body
 * @param itemKey the pool's template that the keys were made with
 * @param keys every item's key, sorted
 */
public record Safeguards(
        @Nullable String fileDigest,
        boolean refusesSameFile,
        @Nullable String itemKey,
        ComparedFields compared,
        Iterable<NewKey> keys) {
    public static final Safeguards NONE = new Safeguards(null, false, null, ComparedFields.WHOLE_ITEM, List.of());
}
