package io.sluice.batch.format;

import static io.sluice.batch.format.CsvLayout.TITLE_ADVICE;
import static io.sluice.batch.format.UploadText.atLine;
import static java.util.stream.Collectors.joining;

import io.sluice.json.Json;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import tools.jackson.core.io.JsonStringEncoder;

/**
 * A CSV file's header, which turns each row into an item. In a file that Sluice exported it skips the result's columns,
 * so that the rows become the original items again.
 */
final class CsvHeader {
    private record Field(int column, String name) {}

    private final long line;
    private final List<String> names;
    private final List<Field> fields = new ArrayList<>();
    private final List<Integer> unnamed = new ArrayList<>();
    private final boolean exported;
    private final int stateColumn;
    private final int itemColumn;

    CsvHeader(long line, List<String> cells) {
        this.line = line;
        names = cells.stream().map(CsvHeader::name).toList();
        stateColumn = names.indexOf(CsvExport.STATE);
        itemColumn = names.indexOf(CsvExport.ITEM);
        exported = stateColumn >= 0 && names.contains(CsvExport.INDEX);
        SuspectRows.checkHeader(line, names);
        Set<String> seen = new HashSet<>();
        for (int column = 0; column < names.size(); column++) {
            String name = names.get(column);
            if (name.isEmpty()) {
                unnamed.add(column);
            } else if (!seen.add(name)) {
                throw atLine(line, "repeats the column " + Json.string(name) + ". Give each column its own name.");
            } else if (!exported || !CsvExport.isOwnColumn(name)) {
                fields.add(new Field(column, Json.string(original(name)).toString()));
            }
        }
    }

    /** The names of an item's fields, as a JSON array. */
    Json columns() {
        return Json.of(fields.stream().map(Field::name).collect(joining(",", "[", "]")));
    }

    /** The row as a JSON object of strings. */
    String item(long rowLine, List<String> cells, boolean first) {
        requireFit(rowLine, cells, first);
        if (exported) {
            requireSafeToRepeat(rowLine, cells);
        }
        StringBuilder item = new StringBuilder(128).append('{');
        for (Field field : fields) {
            item.append(item.length() > 1 ? "," : "").append(field.name()).append(":\"");
            JsonStringEncoder.getInstance().quoteAsString(original(cells.get(field.column())), item);
            item.append('"');
        }
        return item.append('}').toString();
    }

    private void requireFit(long rowLine, List<String> cells, boolean first) {
        if (cells.size() != names.size()) {
            throw atLine(
                    rowLine,
                    "has %d %s, but the header on line %d has %d. %sEvery row needs a cell for each column, and quotes"
                                    .formatted(
                                            cells.size(),
                                            cells.size() == 1 ? "cell" : "cells",
                                            line,
                                            names.size(),
                                            first ? TITLE_ADVICE + " " : "")
                            + " around a value that holds the delimiter.");
        }
        for (int column : unnamed) {
            if (!cells.get(column).isBlank()) {
                throw atLine(
                        line,
                        "has no name for column %d, in which line %d has a value. %s"
                                .formatted(column + 1, rowLine, TITLE_ADVICE));
            }
        }
        if (isRepeatedBy(cells)) {
            throw atLine(rowLine, "repeats the header, as when files are joined. Remove it.");
        }
    }

    private boolean isRepeatedBy(List<String> cells) {
        for (int column = 0; column < names.size(); column++) {
            if (!name(cells.get(column)).equals(names.get(column))) {
                return false;
            }
        }
        return true;
    }

    private void requireSafeToRepeat(long rowLine, List<String> cells) {
        String state = cells.get(stateColumn).strip();
        if (!state.isEmpty() && !state.equals("failed") && !state.equals("cancelled")) {
            throw atLine(
                    rowLine,
                    ("is from an export and has the %s %s, so it could be applied twice. Export with ?state=failed,"
                                    + " or empty that cell to send the row anyway.")
                            .formatted(CsvExport.STATE, Json.string(state)));
        }
        if (itemColumn >= 0 && !cells.get(itemColumn).isEmpty()) {
            throw atLine(
                    rowLine,
                    "is from an export of an item that columns cannot hold. Retry it in its batch, or send it as JSON.");
        }
    }

    private String original(String cell) {
        return exported ? Formulas.undoGuard(cell) : cell;
    }

    private static String name(String cell) {
        return (!cell.isEmpty() && cell.charAt(0) == UploadText.BOM ? cell.substring(1) : cell).strip();
    }
}
