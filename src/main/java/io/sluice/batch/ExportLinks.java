package io.sluice.batch;

import io.sluice.batch.format.ExportedCells;
import io.sluice.batch.format.Spool;
import io.sluice.common.Caller;
import io.sluice.common.Problem;
import io.sluice.queue.Batch;
import io.sluice.queue.BatchId;
import io.sluice.queue.Duplicate;
import io.sluice.queue.DuplicateSurvey;
import io.sluice.queue.ItemIds;
import io.sluice.queue.ItemLink;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the items that the rows of an uploaded export replace, and refuses a row whose item cannot be replaced. */
final class ExportLinks {
    private static final int CHECKED_AT_ONCE = 1_000;
    private static final int BYTES_AT_ONCE = 1 << 20;

    private final BatchService batches;
    private final DuplicateSurvey survey;
    private final Caller caller;

    /** A reader takes at most 1,000 batches in one file. */
    private final Map<String, Optional<Source>> sources = new HashMap<>();

    /** The rows that are sent though their item cannot be replaced, because their {@code sluice_state} was emptied. */
    private final BitSet unlinked = new BitSet();

    private final BitSet forced = new BitSet();
    private final List<ItemLink> unchecked = new ArrayList<>();
    private final List<Spool.SpooledItem> uncompared = new ArrayList<>();
    private int uncomparedBytes;

    /** A batch that rows were exported from, and which of its items they have named so far. */
    private record Source(long number, int total, BitSet named) {}

    ExportLinks(BatchService batches, DuplicateSurvey survey, Caller caller) {
        this.batches = batches;
        this.survey = survey;
        this.caller = caller;
    }

    /** Throws a {@link Duplicate} whose position is the row's index, or what {@code cells} refuses. */
    void check(Iterator<Spool.SpooledItem> rows, ExportedCells cells) {
        rows.forEachRemaining(row -> {
            Spool.ExportedItem from = row.source();
            if (from != null && from.batch() != null) {
                forced.set(row.index(), from.forced());
                add(row, from.batch(), from.index());
                uncompared.add(row);
                uncomparedBytes += row.item().bytes().length;
            }
            if (uncompared.size() == CHECKED_AT_ONCE || uncomparedBytes >= BYTES_AT_ONCE) {
                checkStates();
                compare(cells);
            }
        });
        checkStates();
        compare(cells);
    }

    private void compare(ExportedCells cells) {
        Map<Long, List<Spool.SpooledItem>> byItem = new HashMap<>();
        for (Spool.SpooledItem row : uncompared) {
            Long item = itemNamedBy(row);
            if (item != null) {
                byItem.computeIfAbsent(item, _ -> new ArrayList<>()).add(row);
            }
        }
        Map<Integer, Optional<Problem>> verdicts = new HashMap<>();
        survey.forEachValue(byItem.keySet(), (item, value) -> {
            byItem.getOrDefault(item, List.of()).forEach(row -> verdicts.put(row.index(), cells.refusal(row, value)));
        });
        for (Spool.SpooledItem row : uncompared) {
            Optional<Problem> refusal = verdicts.computeIfAbsent(row.index(), _ -> cells.refusal(row, null));
            if (refusal.isPresent()) {
                throw refusal.get();
            }
        }
        uncompared.clear();
        uncomparedBytes = 0;
    }

    private void add(Spool.SpooledItem row, String batch, int index) {
        Source source = sources.computeIfAbsent(batch, _ -> find(batch, row)).orElse(null);
        if (source == null || index >= source.total()) {
            refuseInOrder(Duplicate.exportedRow(row.index(), "which is not kept, so it may have been sent since"));
        } else if (source.named().get(index)) {
            refuseInOrder(Duplicate.exportedRow(row.index(), "and so was an earlier row of this file"));
        } else {
            source.named().set(index);
            unchecked.add(new ItemLink(row.index(), ItemIds.of(source.number(), index)));
        }
    }

    private Optional<Source> find(String id, Spool.SpooledItem row) {
        Optional<Batch> batch = batches.find(id);
        if (batch.isPresent() && !caller.mayUsePool(batch.get().pool())) {
            throw row.blame(Problem.forbidden("it was exported from a batch in a pool that this token may not use."));
        }
        return batch.map(found -> new Source(BatchId.parse(id).number(), found.total(), new BitSet()));
    }

    private void refuseInOrder(Duplicate refusal) {
        if (!forced.get(refusal.position)) {
            checkStates();
        }
        refuse(refusal);
    }

    private void checkStates() {
        survey.refusals(unchecked).forEach(this::refuse);
        unchecked.clear();
    }

    private void refuse(Duplicate refusal) {
        if (!forced.get(refusal.position)) {
            throw refusal;
        }
        unlinked.set(refusal.position);
    }

    /** The id of the item that a checked row replaces, if any. */
    @Nullable
    Long itemReplacedBy(Spool.SpooledItem row) {
        return unlinked.get(row.index()) ? null : itemNamedBy(row);
    }

    private @Nullable Long itemNamedBy(Spool.SpooledItem row) {
        Spool.ExportedItem from = row.source();
        if (from == null || from.batch() == null) {
            return null;
        }
        return sources.getOrDefault(from.batch(), Optional.empty())
                .filter(source -> from.index() < source.total())
                .map(source -> ItemIds.of(source.number(), from.index()))
                .orElse(null);
    }
}
