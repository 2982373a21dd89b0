package io.sluice.batch.format;

import static java.util.Objects.requireNonNullElse;

import io.sluice.function.Field;
import io.sluice.queue.FileSettings;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All that decides how a sheet's cells become items, besides the cells.
 *
 * @param defaults the pool's. They describe the files that people make, so most do not apply to an export.
 * @param named the fields that the templates name
 * @param summed the column whose sum the upload states, if any
 * @param earlierBatches how the batch with a given id was read; null if there is no such batch
 */
public record ReadingRules(
        FileOptions options,
        FileSettings defaults,
        List<Field> named,
        @Nullable String summed,
        Function<String, @Nullable SheetLayout> earlierBatches) {

    public @Nullable String sheet() {
        return options.sheet() != null ? options.sheet() : defaults.sheet();
    }

    @Nullable
    Character decimal(boolean export) {
        String mark = options.decimal() != null || export ? options.decimal() : defaults.decimal();
        return mark == null ? null : mark.charAt(0);
    }

    boolean totalsRow(boolean export) {
        return requireNonNullElse(options.totalsRow(), !export && Boolean.TRUE.equals(defaults.totalsRow()));
    }

    boolean asIs() {
        return Boolean.TRUE.equals(options.asIs());
    }

    boolean multilineCells() {
        return Boolean.TRUE.equals(options.multilineCells());
    }

    /** The names that the header must have. */
    List<String> names() {
        return named.stream().map(Field::path).distinct().toList();
    }

    boolean isNumber(String name) {
        return named.contains(new Field(name, true));
    }
}
