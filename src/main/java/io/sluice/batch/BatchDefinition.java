package io.sluice.batch;

import io.sluice.batch.format.Sheet;
import io.sluice.json.Json;
import io.sluice.queue.Skipped;
import org.jspecify.annotations.Nullable;

/**
 * What a request for a batch holds besides its items.
 *
 * @param sheet null unless the items came from a CSV file or a workbook
 */
record BatchDefinition(
        BatchFields fields,
        @Nullable Json function,
        @Nullable Sheet sheet) {

    /** A new list of the lines that reading left out, to which a check of the items may add. */
    Skipped.Builder skipped() {
        return sheet == null ? new Skipped.Builder() : sheet.skipped().copy();
    }
}
