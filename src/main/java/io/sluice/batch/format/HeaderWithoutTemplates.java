package io.sluice.batch.format;

import static io.sluice.batch.format.Refusals.askForHeaderLine;
import static io.sluice.batch.format.Refusals.quoted;

import io.sluice.common.Problem;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Finds the header where no template names a column. It is the first row, or the first below one-cell titles. A wrong
 * choice would lose an item or send the header as one, so anything less clear is refused.
 */
final class HeaderWithoutTemplates {
    /** Text that is data and not a column's name: an amount, account number, IBAN or mail address, but not a year. */
    private static final Pattern DATA = Pattern.compile("-?[0-9]++[.,][0-9]++|0[0-9]{2,}+|[0-9]{5,}+"
            + "|[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}+|[\\w.+-]++@[\\w-]++\\.[\\w.-]++");

    private static final Pattern SMALL_NUMBER = Pattern.compile("-?[0-9]{1,4}");
    private static final Pattern NOTE = Pattern.compile("^# |^```|: ");
    private static final int MOST_TITLES = 10;

    private HeaderWithoutTemplates() {}

    /** The index of the header. {@code spaced} says that a space follows each delimiter, as it does in prose. */
    static int find(List<Row> rows, ReadingRules rules, boolean spaced) {
        int titles =
                (int) rows.stream().takeWhile(row -> row.filled().size() == 1).count();
        int found = titles < rows.size() ? titles : 0;
        if (found > 0 && !areTitles(rows, found, spaced)) {
            throw unclear(rows.getFirst());
        }
        Row header = rows.get(found);
        requireNames(header);
        boolean oneColumn = header.filled().size() == 1;
        // Naming the delimiter of a file that has none says that its first line is the header.
        if (oneColumn && rules.options().delimiter() != null) {
            return found;
        }
        if ((oneColumn && NOTE.matcher(header.filled().getFirst()).find())
                || hasHeaderBelow(header, rows.subList(found + 1, rows.size()), oneColumn ? 2 : 1)) {
            throw unclear(header);
        }
        return found;
    }

    /** A list of names, some with an unquoted comma, also begins with rows of one cell. */
    private static boolean areTitles(List<Row> rows, int count, boolean spaced) {
        Row header = rows.get(count);
        boolean setApart = header.line() > rows.get(count - 1).line() + 1;
        boolean namesItsColumns =
                count + 1 < rows.size() && rows.get(count + 1).filled().stream().anyMatch(HeaderSearch::looksLikeId);
        return count <= MOST_TITLES
                && header.filled().stream().noneMatch(cell -> Numeral.of(cell).isNumber())
                && rows.subList(0, count).stream()
                        .noneMatch(row -> isData(row.filled().getFirst()))
                && (setApart || namesItsColumns || (count == 1 && !spaced));
    }

    /** Refuses a header that looks like data, since in a file without a header the first item would be lost. */
    private static void requireNames(Row header) {
        List<String> filled = header.filled();
        boolean onlyNumbers = filled.stream().allMatch(SMALL_NUMBER.asMatchPredicate()) && !countsUp(filled);
        for (String name : filled) {
            if (onlyNumbers || DATA.matcher(name).matches()) {
                throw askForHeaderLine(
                        header.line(),
                        "has %s where a column's name belongs. Add a header line above it. If the file has one:"
                                .formatted(quoted(name)));
            }
        }
    }

    /** Consecutive numbers, such as 2024, 2025 or 0, 1, 2, are plausible as column names. */
    private static boolean countsUp(List<String> numbers) {
        return numbers.size() > 1
                && IntStream.range(1, numbers.size())
                        .allMatch(i -> Integer.parseInt(numbers.get(i)) == Integer.parseInt(numbers.get(i - 1)) + 1);
    }

    /** Whether a full row of words stands just above the point where a column's numbers or ids begin. */
    private static boolean hasHeaderBelow(Row header, List<Row> below, int leastRows) {
        int names = header.filled().size();
        return IntStream.range(0, Math.min(MOST_TITLES, below.size() - leastRows))
                .filter(i -> below.get(i).filled().size() >= names)
                .filter(i -> below.get(i).filled().stream().noneMatch(HeaderWithoutTemplates::isData))
                .anyMatch(i -> IntStream.range(0, header.width()).anyMatch(column -> idsBeginAfter(i, column, below)));
    }

    private static boolean idsBeginAfter(int index, int column, List<Row> rows) {
        return rows.get(index).isFilled(column)
                && rows.get(index + 1).isFilled(column)
                && IntStream.range(0, rows.size())
                        .filter(i -> rows.get(i).isFilled(column))
                        .allMatch(i -> HeaderSearch.looksLikeId(rows.get(i).cell(column)) == (i > index));
    }

    private static boolean isData(String cell) {
        return DATA.matcher(cell).matches() || Numeral.of(cell).isNumber();
    }

    private static Problem unclear(Row first) {
        return askForHeaderLine(first.line(), "may be a title or the header.");
    }
}
