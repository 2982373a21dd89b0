package io.sluice.batch.format;

import static io.sluice.batch.format.Refusals.atLine;

import io.sluice.batch.format.Header.Column;
import io.sluice.common.Problem;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Refuses the rows of a CSV file in which a stray quote or delimiter may have moved values to another column. */
final class CsvShape {
    private static final Pattern BEFORE_COMMA = Pattern.compile("[-+]?[0-9]++(?:\\.[0-9]{3})*+");
    private static final Pattern AFTER_COMMA = Pattern.compile("[0-9]{1,3}(?:\\.[0-9]++)?");

    private final Row header;
    private final int width;
    private final CsvDialect csv;
    private final boolean multilineCells;
    private final List<Column> amounts;
    private final List<CutAmounts> cuts;
    private @Nullable Row longest;
    private @Nullable Row shortestEndingEmpty;

    CsvShape(Header header, CsvDialect csv, ReadingRules rules) {
        this.header = header.row();
        this.csv = csv;
        width = header.names().size();
        multilineCells = rules.multilineCells();
        amounts = header.columns().stream()
                .filter(column -> rules.isNumber(column.name()))
                .toList();
        // An export quotes every comma within a value.
        cuts = csv.delimiter() == ',' && !header.names().isExport()
                ? amounts.stream()
                        .filter(amount -> amount.index() + 1 < width)
                        .map(CutAmounts::new)
                        .toList()
                : List.of();
        requireNoSwallowedRows(header.row(), false);
    }

    /** {@code allowedBefore} is for an export's row whose batch had {@code multilineCells}. */
    void check(Row row, boolean allowedBefore) {
        requireNoSwallowedRows(row, allowedBefore);
        int cells = row.cells().size();
        if (cells < width) {
            throw atLine(
                    row.line(),
                    ("has %d %s, but the header on line %d has %d. If the line is a footer or a note, remove it. If it"
                                    + " is an item, give it a cell for each column, even an empty one.")
                            .formatted(cells, cells == 1 ? "cell" : "cells", header.line(), width));
        }
        if (row.width() <= width) {
            requireNoShift(row);
        }
        for (CutAmounts cut : cuts) {
            cut.add(row);
        }
    }

    /** Refuses what only the whole file can show. */
    void finish() {
        cuts.forEach(CutAmounts::finish);
    }

    /**
     * Empty cells at a row's end are harmless, unless an unquoted delimiter has pushed them there. That is possible if
     * a shorter row shows that the last column may be empty, or if an amount looks cut in two.
     */
    private void requireNoShift(Row row) {
        int cells = row.cells().size();
        if (longest == null || cells > longest.cells().size()) {
            longest = row;
        }
        if (!row.isFilled(width - 1)
                && (shortestEndingEmpty == null
                        || cells < shortestEndingEmpty.cells().size())) {
            shortestEndingEmpty = row;
        }
        if (shortestEndingEmpty != null
                && longest.cells().size() > shortestEndingEmpty.cells().size()) {
            throw shifted(longest, shortestEndingEmpty);
        }
        if (cells > header.cells().size()
                && csv.delimiter() == ','
                && amounts.stream().anyMatch(amount -> isCutInTwo(row, amount.index()))) {
            throw shifted(row, header);
        }
    }

    private static boolean isCutInTwo(Row row, int column) {
        return BEFORE_COMMA.matcher(row.cell(column)).matches()
                && AFTER_COMMA.matcher(row.cell(column + 1)).matches();
    }

    private static Problem shifted(Row row, Row shorter) {
        return atLine(
                row.line(),
                ("has %d cells, but line %d has %d, so a delimiter within a value may have moved the others. Quote that"
                                + " value, or give every line the same number of cells.")
                        .formatted(
                                row.cells().size(),
                                shorter.line(),
                                shorter.cells().size()));
    }

    /** Two stray quotes make one cell of all between them, and join the start of one row to the end of another. */
    private void requireNoSwallowedRows(Row row, boolean allowedBefore) {
        if (multilineCells || allowedBefore || !row.spansLines()) {
            return;
        }
        List<String> lines = String.join(String.valueOf(csv.delimiter()), row.cells())
                .lines()
                .filter(line -> !line.isBlank())
                .toList();
        if (lines.size() > 1 && looksLikeRow(lines.getFirst()) && looksLikeRow(lines.getLast())) {
            throw atLine(
                            row.line(),
                            ("opens a quote that joins %d lines, which look like rows of their own. Remove the stray"
                                            + " quotes, or add ?multilineCells=true if it is one value.")
                                    .formatted(lines.size()))
                    .offering("multilineCells=true");
        }
    }

    private boolean looksLikeRow(String line) {
        return line.chars().filter(c -> c == csv.delimiter()).count() + 1 >= width;
    }
}
