package io.sluice.batch.format;

import static io.sluice.batch.format.Refusals.atLine;
import static java.util.Comparator.comparingLong;

import io.sluice.common.Problem;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a CSV file sets its cells apart. Its first lines are split at each likely delimiter, to see which gives a header.
 *
 * @param commaSeparated false for a file of one column, which does not show what its maker would have used
 * @param spaced whether a space follows each delimiter in the header, and so is no part of the values
 */
record CsvDialect(char delimiter, boolean commaSeparated, boolean spaced) {
    private static final String LIKELY = ",;\t|";

    /**
     * The first rows as one delimiter splits them.
     *
     * @param header the index of the row that seems to be the header
     * @param named whether that row has the columns that the templates name
     */
    private record Split(char delimiter, List<Row> rows, int header, boolean named) {
        static Split of(String beginning, char delimiter, ReadingRules rules) throws IOException {
            List<Row> rows = sample(beginning, delimiter, rules.options().headerLine());
            int named = rules.named().isEmpty() ? -1 : HeaderSearch.firstWith(rules.names(), rows);
            return new Split(delimiter, rows, named >= 0 ? named : startOfTable(rows), named >= 0);
        }

        /** The first of two rows in succession that both have several cells, or else the very first. */
        private static int startOfTable(List<Row> rows) {
            return IntStream.range(0, rows.size() - 1)
                    .filter(i -> isWide(rows.get(i)) && isWide(rows.get(i + 1)))
                    .findFirst()
                    .orElse(0);
        }

        long line() {
            return rows.get(header).line();
        }

        /** A title can be padded with delimiters to the table's width, and so begin the table. */
        long lineOfNames() {
            return rows.stream()
                    .skip(header)
                    .filter(row -> named || row.filled().size() > 1)
                    .findFirst()
                    .map(Row::line)
                    .orElse(line());
        }

        /** Bars are common within values, so they count only where the header is not in doubt. */
        boolean hasColumns() {
            return !rows.isEmpty() && isWide(rows.get(header)) && (delimiter != '|' || named || header == 0);
        }

        boolean isEven() {
            int cells = rows.get(header).cells().size();
            return rows.stream().skip(header).allMatch(row -> row.cells().size() == cells);
        }

        /** Whether the row below the header is split too. A title with a comma in it stands alone. */
        boolean isTable() {
            return header + 1 < rows.size() && isWide(rows.get(header + 1));
        }
    }

    /** {@code stated} is the delimiter that the request, the file or the pool names, if any does. */
    static CsvDialect of(String beginning, @Nullable Character stated, ReadingRules rules) throws IOException {
        List<Split> splits = new ArrayList<>();
        for (char delimiter : (stated != null ? stated.toString() : LIKELY).toCharArray()) {
            if (delimiter == ',' || beginning.indexOf(delimiter) >= 0) {
                splits.add(Split.of(beginning, delimiter, rules));
            }
        }
        List<Split> best = preferring(splits, Split::named).stream()
                .filter(Split::hasColumns)
                .toList();
        if (best.isEmpty()) {
            return stated != null ? new CsvDialect(stated, stated == ',', false) : oneColumn(splits);
        }
        best = preferring(best, Split::isTable);
        long line = best.stream().min(comparingLong(Split::line)).orElseThrow().line();
        best = preferring(best, split -> split.line() == line);
        best = preferring(preferring(best, split -> split.delimiter() != '|'), Split::isEven);
        if (best.size() > 1) {
            throw atLine(line, "has more than one of comma, semicolon and tab. Name the delimiter with ?delimiter=.")
                    .offering("delimiter=");
        }
        char delimiter = best.getFirst().delimiter();
        return new CsvDialect(
                delimiter, delimiter == ',', isSpaced(beginning, best.getFirst().lineOfNames(), delimiter));
    }

    /** Those that pass the test, or all if none does. */
    private static List<Split> preferring(List<Split> splits, Predicate<Split> test) {
        return splits.stream().anyMatch(test) ? splits.stream().filter(test).toList() : splits;
    }

    private static CsvDialect oneColumn(List<Split> splits) {
        for (Split split : splits) {
            Row wide = split.rows().stream()
                    .skip(split.header())
                    .filter(CsvDialect::isWide)
                    .findFirst()
                    .orElse(null);
            if (wide != null && (split.delimiter() == ';' || split.delimiter() == '\t')) {
                throw atLine(
                                wide.line(),
                                "has a semicolon or a tab, but the lines above it have one column. Name the delimiter"
                                        + " with ?delimiter=, which is a comma if the file has none.")
                        .offering("delimiter=");
            }
        }
        return new CsvDialect(',', false, false);
    }

    private static boolean isSpaced(String beginning, long line, char delimiter) {
        String header = beginning.lines().skip(line - 1).findFirst().orElse("");
        List<String> cells = Stream.of(header.split(Pattern.quote(String.valueOf(delimiter)), -1))
                .skip(1)
                .filter(cell -> !cell.isEmpty())
                .toList();
        return !cells.isEmpty() && cells.stream().allMatch(cell -> cell.startsWith(" "));
    }

    /** The rows from the header's line on, as far as they can be read with this delimiter. */
    private static List<Row> sample(String beginning, char delimiter, @Nullable Integer headerLine) throws IOException {
        List<Row> sample = new ArrayList<>();
        try (CsvRows rows = new CsvRows(new StringReader(beginning), delimiter, true)) {
            Row first = rows.next();
            while (first != null && headerLine != null && first.line() < headerLine) {
                first = rows.next();
            }
            if (first != null) {
                sample.add(first);
                rows.sampleInto(sample);
            }
            return sample;
        } catch (Problem unreadable) {
            return sample;
        }
    }

    private static boolean isWide(Row row) {
        return row.cells().size() > 1;
    }
}
