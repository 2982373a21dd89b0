package io.sluice.batch.format;

import static io.sluice.batch.format.Refusals.atLine;
import static io.sluice.batch.format.Refusals.quoted;

import io.sluice.batch.format.Spool.ExportedItem;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the columns that Sluice adds to an export, when that is uploaded again. */
final class ExportedRows {
    /** Each costs a read of the store, and a layout in memory. */
    private static final int MOST_BATCHES = 1_000;

    private static final Pattern BATCH_ID = Pattern.compile("[0-9a-f]{26}");
    private static final Pattern INDEX = Pattern.compile("[0-9]{1,8}");

    private final int state;
    private final int index;
    private final int batch;
    private final int wholeItem;
    private final Function<String, @Nullable SheetLayout> earlierBatches;
    private final Map<String, Optional<SheetLayout>> layouts = new HashMap<>();

    ExportedRows(ColumnNames names, Function<String, @Nullable SheetLayout> earlierBatches) {
        this.earlierBatches = earlierBatches;
        state = names.indexOf(CsvExport.STATE);
        index = names.indexOf(CsvExport.INDEX);
        batch = names.indexOf(CsvExport.BATCH);
        wholeItem = names.indexOf(CsvExport.ITEM);
    }

    /** The item that the row was exported from; null for a row that someone has added. */
    @Nullable
    ExportedItem source(Row row) {
        requireSafeToRepeat(row);
        String id = cell(row, batch);
        String position = cell(row, index);
        boolean forced = cell(row, state).isEmpty();
        boolean namesBatch = BATCH_ID.matcher(id).matches();
        if (!namesBatch && (forced || (batch < 0 && position.isEmpty()))) {
            return null;
        }
        if (!INDEX.matcher(position).matches() || (batch >= 0 && !namesBatch)) {
            throw atLine(
                    row.line(),
                    ("is from an export, but its %s %s and %s %s name no item. Export it again, and keep both as text."
                                    + " To send the row as a new item, empty both, and its sluice_state cell.")
                            .formatted(CsvExport.BATCH, quoted(id), CsvExport.INDEX, quoted(position)));
        }
        return new ExportedItem(namesBatch ? id : null, Integer.parseInt(position), forced, List.of());
    }

    /** How the row's batch was read; null if it is not known any more. */
    @Nullable
    SheetLayout layoutOf(Row row) {
        String id = cell(row, batch);
        if (!BATCH_ID.matcher(id).matches()) {
            return null;
        }
        if (layouts.size() == MOST_BATCHES && !layouts.containsKey(id)) {
            throw atLine(row.line(), "is past the limit of 1,000 exported batches in one file. Split the file.");
        }
        return layouts.computeIfAbsent(
                        id, _ -> Optional.ofNullable(earlierBatches.apply(id)).map(SheetLayout::withoutColumns))
                .orElse(null);
    }

    private void requireSafeToRepeat(Row row) {
        String shown = cell(row, state);
        if (!shown.isEmpty() && !shown.equals("failed") && !shown.equals("cancelled")) {
            throw atLine(
                    row.line(),
                    ("is from an export and has the %s %s, so it could be applied twice. Export with ?state=failed,"
                                    + " or empty that cell to send the row anyway.")
                            .formatted(CsvExport.STATE, quoted(shown)));
        }
        if (!cell(row, wholeItem).isEmpty()) {
            throw atLine(
                    row.line(),
                    "is from an export of an item that columns cannot hold. Retry it in its batch, or send it as JSON.");
        }
    }

    private static String cell(Row row, int column) {
        return column < 0 ? "" : row.cell(column).strip();
    }
}
