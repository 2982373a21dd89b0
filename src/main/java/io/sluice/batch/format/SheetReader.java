package io.sluice.batch.format;

import static io.sluice.batch.format.Refusals.atLine;
import static io.sluice.batch.format.Refusals.quoted;

import io.sluice.common.Problem;
import io.sluice.queue.Skipped;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns rows of cells into items: finds the header, checks each row below it, and notes what it leaves out. */
public final class SheetReader {
    private static final Pattern UNIT = Pattern.compile("[\\p{Sc}%]|[(\\[][\\p{L}\\p{Sc}%/ ]{1,12}[)\\]]");
    private static final int HIDDEN_ROWS_NAMED = 20;

    private final Rows rows;
    private final @Nullable CsvDialect csv;
    private final ReadingRules rules;
    private final Spool items;
    private final Deque<Row> sampled = new ArrayDeque<>();
    private final Skipped.Builder skipped = new Skipped.Builder();

    /** {@code csv} is null for a workbook, whose cells cannot slip into the wrong column. */
    SheetReader(Rows rows, @Nullable CsvDialect csv, ReadingRules rules, Spool items) {
        this.rows = rows;
        this.csv = csv;
        this.rules = rules;
        this.items = items;
    }

    public static Sheet readWorkbook(Rows rows, ReadingRules rules, Spool items) throws IOException {
        return new SheetReader(rows, null, rules, items).read();
    }

    Sheet read() throws IOException {
        Integer headerLine = rules.options().headerLine();
        Header header = Header.of(headerLine == null ? findHeader() : skipTo(headerLine), rules.names());
        boolean export = header.names().isExport();
        boolean commaSeparated = csv != null && csv.commaSeparated();
        ItemWriter writer = new ItemWriter(header, rules, commaSeparated, items);
        Totals totals = new Totals(header, rules);
        CsvShape shape = csv == null ? null : new CsvShape(header, csv, rules);
        MergedCells merged = csv == null ? new MergedCells(header, rules) : null;
        ExportedRows exported = export ? new ExportedRows(header.names(), rules.earlierBatches()) : null;
        PartialExport partial = export ? null : PartialExport.of(header);
        StatedSum sum = rules.summed() == null ? null : new StatedSum(header, rules.summed(), rules, commaSeparated);

        for (Row row = next(), following; row != null; row = following) {
            SheetLayout earlier = exported == null ? null : exported.layoutOf(row);
            boolean asIs = rules.asIs() || (earlier != null && earlier.asIs());
            if (shape != null) {
                shape.check(row, earlier != null && earlier.multilineCells());
            }
            header.requireFit(row, items.count() == 0, csv == null);
            if (partial != null) {
                partial.check(row);
            }
            if (row.hidden() && !rules.asIs()) {
                throw hiddenRows(row);
            }
            following = next();
            if (following == null && rules.totalsRow(export)) {
                totals.requireTotals(row);
                skipped.add(row.line(), "The row of totals: " + summary(row));
                break;
            }
            if (items.count() == 0) {
                requireNoUnits(row, header);
            }
            if (!asIs) {
                totals.requireItem(row, following == null);
                if (merged != null && merged.noteEmptyCells(row)) {
                    merged.requireNoneIn(mergesAtEnd());
                }
            }
            writer.add(row, exported == null ? null : exported.source(row), earlier);
            totals.add(row);
            if (sum != null) {
                sum.add(row, earlier);
            }
        }
        if (shape != null) {
            shape.finish();
        }
        if (merged != null) {
            merged.requireNoneIn(rows.merges());
        }
        if (items.count() == 0) {
            throw atLine(header.row().line(), "is a header with no rows under it. Add a row for each item.");
        }
        return new Sheet(writer.finish(), export, rules.named(), skipped, sum == null ? null : sum.finish(), null);
    }

    private Row findHeader() throws IOException {
        List<Row> sample = new ArrayList<>();
        rows.sampleInto(sample);
        if (sample.isEmpty()) {
            throw Problem.badRequest("The file is empty. It needs a header line, and a row for each item.");
        }
        int found = rules.named().isEmpty()
                ? HeaderWithoutTemplates.find(sample, rules, csv != null && csv.spaced())
                : HeaderSearch.find(sample, rules);
        sample.subList(0, found).forEach(this::skipAboveHeader);
        sampled.addAll(sample.subList(found + 1, sample.size()));
        return sample.get(found);
    }

    private Row skipTo(int headerLine) throws IOException {
        Row row = rows.next();
        while (row != null && row.line() < headerLine) {
            skipAboveHeader(row);
            row = rows.next();
        }
        if (row == null || row.line() != headerLine) {
            throw atLine(headerLine, "is the headerLine, but no row begins on it. Count empty lines too, from 1.");
        }
        if (HeaderSearch.firstWith(rules.names(), List.of(row)) < 0) {
            throw HeaderSearch.missingColumns(List.of(row), rules.names());
        }
        return row;
    }

    private void skipAboveHeader(Row row) {
        skipped.add(row.line(), "Above the header: " + summary(row));
    }

    private @Nullable Row next() throws IOException {
        return sampled.isEmpty() ? rows.next() : sampled.removeFirst();
    }

    /** Passes over the remaining rows, so it is only for a file that is about to be refused. */
    private List<Rows.Merge> mergesAtEnd() throws IOException {
        while (next() != null) {
            // A workbook lists its merges after its rows.
        }
        return rows.merges();
    }

    private static void requireNoUnits(Row first, Header header) {
        List<String> filled = first.filled();
        if (filled.size() < header.names().size() && filled.stream().allMatch(UNIT.asMatchPredicate())) {
            throw atLine(first.line(), "looks like a row of units. Remove it, or if it is an item, move it down.");
        }
    }

    /** Reads on, so that the refusal can name the other hidden rows too. */
    private Problem hiddenRows(Row first) throws IOException {
        List<String> lines = new ArrayList<>();
        for (Row row = first; row != null && lines.size() <= HIDDEN_ROWS_NAMED; row = next()) {
            if (row.hidden()) {
                lines.add(lines.size() < HIDDEN_ROWS_NAMED ? Long.toString(row.line()) : "and more");
            }
        }
        return atLine(
                        first.line(),
                        ("is hidden or filtered out, so it may not be meant to be sent. The hidden rows are: %s."
                                        + " Delete them, or add ?asIs=true to send them too.")
                                .formatted(String.join(", ", lines)))
                .offering("asIs=true");
    }

    private static String summary(Row row) {
        return quoted(String.join(" | ", row.filled()));
    }
}
