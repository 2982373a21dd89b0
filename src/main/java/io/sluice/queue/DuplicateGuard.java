package io.sluice.queue;

import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Checks each slice of one upload against earlier items, in the write that stores it. An upload stores all its keys
 * before any item, in the order of their hashes. So of two that race for a key, the first to reach it goes on.
 */
final class DuplicateGuard {
    private static final long NO_BATCH = -1;

    private final Safeguards safeguards;
    private final KeySlices keySlices;

    /** The positions whose payment the backend may have seen fail. A write that is run again only sets them again. */
    private final BitSet failedBefore = new BitSet();

    private @Nullable SameFile sameFile;
    private boolean replacesInPart;
    private int costOfKeys;

    /**
     * One write's share of an upload. {@code id} is null for the first, and {@code position} is that of its first item.
     */
    record Share(@Nullable BatchId id, List<NewKey> keys, int position, List<NewItem> items, boolean last) {}

    DuplicateGuard(Safeguards safeguards) {
        this.safeguards = safeguards;
        keySlices = new KeySlices(safeguards.keys().iterator());
    }

    /** Empty once all have been stored. {@code previous} are those of the last slice. */
    List<NewKey> nextKeys(List<NewKey> previous, boolean storeInDemand) {
        if (!previous.isEmpty()) {
            keySlices.adapt(previous, costOfKeys, storeInDemand);
        }
        return keySlices.next();
    }

    boolean hasKeysLeft() {
        return keySlices.hasNext();
    }

    /** Whether each item also costs a look at the one that it replaces. */
    boolean replacesWholeFile() {
        return sameFile != null;
    }

    boolean hasFailedBefore(int position) {
        return failedBefore.get(position);
    }

    /** Changes nothing, so that a refusal rolls nothing back. Returns what to write once the batch has its row. */
    Consumer<BatchRow> check(QueueTx queue, PoolRow pool, Share share) {
        if (!Objects.equals(pool.settings.keys().template(), safeguards.itemKey())) {
            throw new Problem(
                    ErrorCode.POOL_CHANGED,
                    "The pool's itemKey changed while this batch was being checked. Send it again.");
        }
        checkFile(queue, pool, share);
        List<ItemLink> links = new ArrayList<>();
        KeyIndex index = share.keys().isEmpty() ? null : checkKeys(queue, pool, share, links);
        checkNamedItems(queue, share, links);
        return batch -> {
            if (index != null) {
                if (share.id() == null) {
                    KeptKeys.note(queue.tx, batch, safeguards.compared());
                }
                index.add(queue.tx, batch);
            }
            Replacements.add(queue.tx, batch, links);
            if (share.last() && safeguards.file() != null) {
                SameFile.note(queue, batch, safeguards.file());
            }
        };
    }

    /** It looks again in the last write, so of two uploads of one file only the first to end is stored. */
    private void checkFile(QueueTx queue, PoolRow pool, Share share) {
        SourceFile file = safeguards.file();
        if (file == null || file.repeat() == SourceFile.Repeat.HARMLESS || (share.id() != null && !share.last())) {
            return;
        }
        queue.flush();
        boolean hasKeys = safeguards.itemKey() != null;
        SameFile found = SameFile.toReplace(queue.tx, pool.name, file, hasKeys);
        if (share.id() == null) {
            sameFile = found;
            replacesInPart = found != null && found.mayBeReplacedInPart(file, hasKeys);
        } else if (found != null && !found.equals(sameFile)) {
            throw new RivalUpload(found.batch().number());
        }
    }

    private KeyIndex checkKeys(QueueTx queue, PoolRow pool, Share share, List<ItemLink> links) {
        List<NewKey> keys = share.keys();
        Duplicate repeated = Duplicate.firstRepeatedKey(keys);
        if (repeated != null) {
            throw repeated;
        }
        KeyIndex index = new KeyIndex(queue.tx, pool.name, keys);
        costOfKeys = index.cost();
        if (index.hits().isEmpty()) {
            return index;
        }
        queue.flush();
        List<KeyIndex.Hit> hits = Replacements.withSuccessors(queue.tx, index.hits());
        Map<Long, EarlierItem> earlier = EarlierItems.withIds(
                queue.tx, hits.stream().map(KeyIndex.Hit::item).toList());
        List<ItemLink> freed = new ArrayList<>();

        for (KeyIndex.Hit hit : hits) {
            EarlierItem item = earlier.get(hit.item());
            int position = hit.key().position();
            if (item == null || item.batch().equals(share.id())) {
                continue;
            } else if (item.isBeingUploaded()) {
                throw new RivalUpload(item.batch().number());
            } else if (item.takesItsKey(pool.settings.keys().retainedSince(queue.tx.now()))) {
                throw Duplicate.takenKey(hit, item);
            }
            noteTried(position, item.tried());

            if (item.isVisible()) {
                freed.add(new ItemLink(position, item.id()));
            }
        }
        // A replacement that may yet be undone does not count, or the old item could come back beside this one.
        Set<Long> replaced = Replacements.of(
                        queue.tx, freed.stream().map(ItemLink::earlier).toList())
                .stream()
                .filter(replacement -> replacement.standing() == Replacements.Standing.FINAL)
                .map(Replacements.Replacement::item)
                .collect(Collectors.toSet());
        freed.stream().filter(link -> !replaced.contains(link.earlier())).forEach(links::add);
        return index;
    }

    /** An export's row names the item that it replaces, and so does a row's place in a file that was sent before. */
    private void checkNamedItems(QueueTx queue, Share share, List<ItemLink> links) {
        List<ItemLink> named = new ArrayList<>();
        for (int i = 0; i < share.items().size(); i++) {
            int position = share.position() + i;
            Long exportedFrom = share.items().get(i).replaces();
            if (exportedFrom != null) {
                named.add(new ItemLink(position, exportedFrom));
            }
            if (sameFile != null) {
                named.add(new ItemLink(position, ItemIds.of(sameFile.batch().number(), position)));
            }
        }
        if (named.isEmpty()) {
            return;
        }
        queue.flush();
        ReplaceableItems earlier = new ReplaceableItems(queue.tx, named);
        for (ItemLink link : named) {
            Duplicate refusal = earlier.refusal(link);
            boolean ofSameFile = sameFile != null && sameFile.batch().number() == ItemIds.batch(link.earlier());
            if (refusal != null && !(ofSameFile && replacesInPart)) {
                // Starting again tells a batch that was retried meanwhile from one that was deleted.
                throw ofSameFile ? new RivalUpload(ItemIds.batch(link.earlier())) : refusal;
            }
            noteTried(link.position(), earlier.wasTried(link));
            if (earlier.mayComeBack(link)) {
                links.add(link);
            }
        }
        earlier.requireNoRival(share.id() == null ? NO_BATCH : share.id().number());
    }

    private void noteTried(int position, boolean tried) {
        if (tried) {
            failedBefore.set(position);
        }
    }
}
