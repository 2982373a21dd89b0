package io.sluice.batch.format;

import static io.sluice.batch.format.Refusals.askForHeaderLine;
import static io.sluice.batch.format.Refusals.atLine;
import static io.sluice.batch.format.Refusals.quoted;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A sheet's header, and the fields that it gives each item.
 *
 * @param columns without those that an export adds
 */
record Header(Row row, ColumnNames names, List<Column> columns) {
    /**
     * One field of the items.
     *
     * @param name as the templates spell it, so that they find the field whatever the file's letter case
     * @param unnamed whether the column becomes a field only if some row fills it
     */
    record Column(int index, String name, boolean unnamed) {}

    /** The row must have every column that the templates name. */
    static Header of(Row row, List<String> named) {
        ColumnNames names = new ColumnNames(row);
        Map<Integer, List<String>> spellings = new HashMap<>();
        named.forEach(name -> spellings
                .computeIfAbsent(only(name, names, row), _ -> new ArrayList<>())
                .add(name));
        boolean export = names.isExport();
        Set<String> seen = new HashSet<>();
        List<Column> columns = new ArrayList<>();
        for (int index = 0; index < names.size(); index++) {
            String name = names.get(index);
            if (!seen.add(name)) {
                throw atLine(row.line(), "repeats the column " + quoted(name) + ". Give each column its own name.");
            }
            if (!export || !CsvExport.isOwnColumn(name)) {
                boolean unnamed = !row.isFilled(index) && !spellings.containsKey(index);
                for (String spelling : spellings.getOrDefault(index, List.of(name))) {
                    columns.add(new Column(index, spelling, unnamed));
                }
            }
        }
        return new Header(row, names, columns);
    }

    /** The column that a name from the request stands for. */
    int columnOf(String name) {
        return only(name, names, row);
    }

    private static int only(String name, ColumnNames names, Row row) {
        List<Integer> matching = names.matching(name);
        if (matching.isEmpty()) {
            throw atLine(row.line(), "is the header, and has no column " + quoted(name) + ". Check the spelling.");
        }
        if (matching.size() > 1) {
            throw atLine(
                    row.line(),
                    "has %d columns that could be %s. Give each column its own name."
                            .formatted(matching.size(), quoted(name)));
        }
        return matching.getFirst();
    }

    /** Refuses a row that has values past the last named column, or that is the header once more. */
    void requireFit(Row below, boolean first, boolean workbook) {
        int width = below.width();
        if (width > names.size()) {
            String advice = workbook
                    ? "If %s is a note beside the table, delete it, or else name its column."
                            .formatted(quoted(below.cell(width - 1)))
                    : "Name the other columns, or quote a value that holds the delimiter.";
            String cause = "has %d cells, but the header on line %d names %d. %s"
                    .formatted(width, row.line(), names.size(), advice);
            throw first
                    ? askForHeaderLine(below.line(), cause + " Line " + row.line() + " may also be a title.")
                    : atLine(below.line(), cause);
        }
        for (int column = 0; column < names.size(); column++) {
            if (!Spaces.strip(below.cell(column)).equalsIgnoreCase(Spaces.strip(row.cell(column)))) {
                return;
            }
        }
        throw atLine(below.line(), "repeats the header, as when files are joined. Remove it.");
    }
}
