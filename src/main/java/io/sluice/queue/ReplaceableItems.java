package io.sluice.queue;

import io.sluice.common.EnumNames;
import io.sluice.store.Sql;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Whether some earlier items, which an upload names, may still be replaced. Within a write, flush the batches first.
 */
final class ReplaceableItems {
    private final Map<Long, EarlierItem> items;
    private final Set<Long> replaced = new HashSet<>();
    private final Set<Long> replacedForGood = new HashSet<>();
    private final Set<Long> uploadsReplacingThem = new HashSet<>();

    ReplaceableItems(Sql sql, List<ItemLink> links) {
        List<Long> ids = links.stream().map(ItemLink::earlier).toList();
        items = EarlierItems.withIds(sql, ids);
        for (Replacements.Replacement replacement : Replacements.of(sql, ids)) {
            if (replacement.standing() == Replacements.Standing.FINAL) {
                replacedForGood.add(replacement.item());
            }
            if (replacement.isInForce()) {
                replaced.add(replacement.item());
            } else if (replacement.standing() == Replacements.Standing.PENDING) {
                uploadsReplacingThem.add(ItemIds.batch(replacement.byItem()));
            }
        }
    }

    /** Null if nothing stands in the way. */
    @Nullable
    Duplicate refusal(ItemLink link) {
        EarlierItem item = items.get(link.earlier());
        if (item == null || !item.isVisible()) {
            return Duplicate.exportedRow(link.position(), "whose batch is not kept, so it may have been sent since");
        } else if (replaced.contains(item.id())) {
            return Duplicate.exportedRow(link.position(), "which was sent anew already, as its replacedBy shows");
        }
        return item.isNotApplied()
                ? null
                : Duplicate.exportedRow(link.position(), "whose state is now " + EnumNames.of(item.state()));
    }

    /** Whether a retry could queue the item, now or once a replacement is undone. */
    boolean mayComeBack(ItemLink link) {
        EarlierItem item = items.get(link.earlier());
        return item != null && item.isVisible() && item.isNotApplied() && !replacedForGood.contains(item.id());
    }

    boolean wasTried(ItemLink link) {
        EarlierItem item = items.get(link.earlier());
        return item != null && item.tried();
    }

    void requireNoRival(long ownBatch) {
        for (long upload : uploadsReplacingThem) {
            if (upload != ownBatch) {
                throw new RivalUpload(upload);
            }
        }
    }
}
