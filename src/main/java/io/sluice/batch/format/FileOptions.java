package io.sluice.batch.format;

import io.sluice.common.Require;
import io.sluice.queue.FileSettings;
import io.swagger.v3.oas.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** The query parameters that say how one file is to be read. */
public record FileOptions(
        @Schema(description = "For CSV: one character, or `tab`. By default the header's.") @Nullable
        String delimiter,

        @Schema(description = "For text with no byte-order mark, such as `windows-1252`. UTF-8 by default.") @Nullable
        String charset,

        @Schema(description = "The decimal mark of numbers: `.` or `,`.") @Nullable
        String decimal,

        @Schema(description = "For a workbook: the name of the sheet to read.") @Nullable
        String sheet,

        @Schema(description = "The last row must hold the totals, and is left out.") @Nullable
        Boolean totalsRow,

        @Schema(description = "The line that names the columns. The lines above it are left out.") @Nullable
        Integer headerLine,

        @Schema(description = "Send rows that look like totals, damaged cells and hidden rows.") @Nullable
        Boolean asIs,

        @Schema(description = "Allow a quoted cell whose lines each look like a row.") @Nullable
        Boolean multilineCells) {

    public FileOptions {
        // A pool has the same settings, so their checks are written once, there.
        var _ = new FileSettings(delimiter, charset, decimal, sheet, totalsRow);
        if (headerLine != null) {
            Require.between("headerLine", headerLine, 1, 1_000_000);
        }
    }
}
