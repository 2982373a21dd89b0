package io.sluice.batch.format;

import io.sluice.function.Field;
import io.sluice.queue.Skipped;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a CSV file or a workbook holds besides its items.
 *
 * @param export whether Sluice wrote it
 * @param named the templates' fields by which it was read
 * @param statedSum the sum of the column that {@code expectSum} names, if it names one
 * @param tab the name of the sheet that was read; null for a CSV file
 */
public record Sheet(
        SheetLayout layout,
        boolean export,
        List<Field> named,
        Skipped.Builder skipped,
        @Nullable BigDecimal statedSum,
        @Nullable String tab) {

    public Sheet inTab(String name) {
        return new Sheet(layout, export, named, skipped, statedSum, name);
    }
}
