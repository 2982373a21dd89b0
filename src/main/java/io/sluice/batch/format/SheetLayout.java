package io.sluice.batch.format;

import io.sluice.json.Json;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * How a batch's sheet was read. The batch keeps it, so that its export is written, and read again, in the same way.
 *
 * @param columns the names of the items' fields; null if the items came as JSON
 * @param decimals the decimal mark of each column of numbers, where that is known; null if all have a point
 */
public record SheetLayout(
        @Nullable List<String> columns,
        @Nullable Map<String, Character> decimals,
        boolean asIs,
        boolean multilineCells) {

    /** Reads what a batch has stored. Version 0.1.0 stored only an array of names, and JSON items store nothing. */
    public static SheetLayout of(byte @Nullable [] stored) {
        if (stored == null) {
            return new SheetLayout(null, null, false, false);
        }
        return stored[0] == '{'
                ? JsonMapper.shared().readValue(stored, SheetLayout.class)
                : new SheetLayout(List.of(JsonMapper.shared().readValue(stored, String[].class)), null, false, false);
    }

    public Json toJson() {
        return new Json(JsonMapper.shared().writeValueAsBytes(this));
    }

    /** The names can be many, and reading an export's row does not need them. */
    SheetLayout withoutColumns() {
        return new SheetLayout(null, decimals, asIs, multilineCells);
    }

    @Nullable
    Character decimalOf(String column) {
        return decimals == null ? Character.valueOf('.') : decimals.get(column);
    }
}
