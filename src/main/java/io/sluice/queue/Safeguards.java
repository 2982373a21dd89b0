package io.sluice.queue;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What keeps an upload from repeating an earlier one.
 *
 * @param file null for a JSON body
 * @param itemKey the pool's template that the keys were made with
 * @param keys every item's key, sorted
 */
public record Safeguards(
        @Nullable SourceFile file, @Nullable String itemKey, ComparedFields compared, Iterable<NewKey> keys) {
    public static final Safeguards NONE = new Safeguards(null, null, ComparedFields.WHOLE_ITEM, List.of());
}
