package io.sluice.batch.format;

import static io.sluice.batch.format.Refusals.atLine;
import static io.sluice.batch.format.Refusals.quoted;

import io.sluice.common.Problem;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds the header among a sheet's first rows by the columns that the templates name. */
final class HeaderSearch {
    static final int SAMPLE_ROWS = 100;

    private static final int NAMES_SHOWN = 12;
    private static final Pattern ID = Pattern.compile("(?=.*[0-9@])\\S++");

    private HeaderSearch() {}

    /** The index of the first row that has all the names, or -1. */
    static int firstWith(List<String> names, List<Row> rows) {
        return IntStream.range(0, rows.size())
                .filter(i -> new ColumnNames(rows.get(i)).missing(names).isEmpty())
                .findFirst()
                .orElse(-1);
    }

    /**
     * The index of the header. Refuses the file if there is none, or if leaving out a row above it may lose an item.
     */
    static int find(List<Row> rows, ReadingRules rules) {
        int found = firstWith(rules.names(), rows);
        if (found < 0) {
            throw missingColumns(rows, rules.names());
        }
        Row header = rows.get(found);
        for (Row above : rows.subList(0, found)) {
            if (couldBeItem(above, header, rules)) {
                throw atLine(
                                above.line(),
                                ("could be an item, but stands above the header on line %d. If it is a title, add"
                                                + " ?headerLine=%<d to leave it out. If it is an item, move it down.")
                                        .formatted(header.line()))
                        .offering("headerLine=" + header.line());
            }
        }
        return found;
    }

    /** Blames the row that has the most of the names, since that is most likely meant to be the header. */
    static Problem missingColumns(List<Row> rows, List<String> names) {
        Row closest = rows.stream()
                .min(Comparator.comparingInt(
                                (Row row) -> new ColumnNames(row).missing(names).size())
                        .thenComparing(row -> row.filled().size() == 1))
                .orElseThrow();
        return atLine(
                        closest.line(),
                        ("is the closest to a header, but has no column %s, which the templates name. It has %s. Name"
                                        + " the columns as the templates do, or check the pool and ?delimiter=.")
                                .formatted(
                                        quoted(new ColumnNames(closest).missing(names), NAMES_SHOWN),
                                        quoted(closest.filled(), NAMES_SHOWN)))
                .offering("delimiter=");
    }

    /** Whether the text looks like an account, a reference, an amount or a mail address, and not like words. */
    static boolean looksLikeId(String cell) {
        return ID.matcher(cell.strip()).matches() || Numeral.of(cell).isNumber();
    }

    private static boolean couldBeItem(Row row, Row header, ReadingRules rules) {
        ColumnNames columns = new ColumnNames(header);
        List<String> numbers =
                cellsUnder(rules.names().stream().filter(rules::isNumber).toList(), columns, row);
        if (!numbers.isEmpty()) {
            return numbers.stream().flatMapToInt(String::chars).anyMatch(Character::isDigit);
        }
        List<String> named = cellsUnder(rules.names(), columns, row);
        List<String> filled = row.filled();
        boolean title = filled.size() == 1 && header.filled().size() > 1;
        boolean labelled = filled.getFirst().endsWith(":");
        return (!title && named.stream().noneMatch(String::isBlank))
                || (!labelled && named.stream().anyMatch(HeaderSearch::looksLikeId));
    }

    private static List<String> cellsUnder(List<String> names, ColumnNames columns, Row row) {
        return names.stream()
                .map(name -> row.cell(columns.matching(name).getFirst()))
                .toList();
    }
}
