package io.sluice.batch.format;

import static io.sluice.batch.format.UploadText.atLine;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Refuses the rows of a spreadsheet that are well-formed, but were most likely never meant to be sent as they are. */
final class SuspectRows {
    private static final Pattern UNIT = Pattern.compile("[\\p{Sc}%]|[(\\[][\\p{L}\\p{Sc}%/ ]{1,12}[)\\]]");
    private static final Pattern TOTAL = Pattern.compile("(?i)(grand |sub-?)?(totals?|sum|summe|gesamt):?");

    /** Text that is data and not a column's name: an amount, account number, IBAN or mail address, but not a year. */
    private static final Pattern DATA = Pattern.compile("-?[0-9]++[.,][0-9]++|0[0-9]{2,}+|[0-9]{5,}+"
            + "|[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}+|[\\w.+-]++@[\\w-]++\\.[\\w.-]++");

    private static final Pattern SMALL_NUMBER = Pattern.compile("-?[0-9]{1,4}");

    /** An account, a reference or a mail address. A row of totals has none of these. */
    private static final Pattern PAYEE = Pattern.compile("0[0-9]{2,}+|[A-Za-z]++[-_]?[0-9][\\w -]*+|[^@ ]++@[^@ ]++");

    private SuspectRows() {}

    /** Refuses a header that looks like data, since in a file without a header the first item would be lost. */
    static void checkHeader(long line, List<String> names) {
        List<String> filled = filled(names);
        boolean onlyNumbers = filled.stream().allMatch(SMALL_NUMBER.asMatchPredicate()) && !countsUp(filled);
        for (String name : filled) {
            if (onlyNumbers || DATA.matcher(name).matches()) {
                throw atLine(
                        line,
                        "has %.100s where a column's name belongs. Add a header line above it, or put a word in the name."
                                .formatted(name));
            }
        }
    }

    /** Consecutive numbers, such as 2024, 2025 or 0, 1, 2, are plausible as column names. */
    private static boolean countsUp(List<String> numbers) {
        return numbers.size() > 1
                && IntStream.range(1, numbers.size())
                        .allMatch(i -> Integer.parseInt(numbers.get(i)) == Integer.parseInt(numbers.get(i - 1)) + 1);
    }

    static void checkFirst(long line, List<String> header, List<String> cells) {
        List<String> filled = filled(cells);
        if (filled.size() < cells.size() && filled.stream().allMatch(UNIT.asMatchPredicate())) {
            throw atLine(line, "looks like a row of units. Remove it, or if it is an item, move it down.");
        }
        if (isSpaced(header) && isSpaced(cells)) {
            throw atLine(
                    line,
                    "has a space after each delimiter, as the header does, and cells are sent untouched. Remove the"
                            + " spaces, or if they are part of the values, remove them from the header.");
        }
    }

    /** Refuses a last row that looks like a total. Sent as an item, it could pay the whole batch over again. */
    static void checkLast(long line, List<String> above, List<String> cells) {
        List<String> filled = filled(cells);
        boolean likeAnItem =
                filled.size() >= filled(above).size() && filled.stream().anyMatch(PAYEE.asMatchPredicate());
        if (filled.size() > 1 && TOTAL.matcher(filled.getFirst()).matches() && !likeAnItem) {
            throw atLine(line, "looks like a row of totals. Remove it, or if it is an item, move it up.");
        }
    }

    private static List<String> filled(List<String> cells) {
        return cells.stream().map(String::strip).filter(cell -> !cell.isEmpty()).toList();
    }

    private static boolean isSpaced(List<String> cells) {
        return cells.size() > 1
                && cells.get(1).startsWith(" ")
                && cells.stream().skip(1).filter(cell -> cell.startsWith(" ")).count() * 2 >= cells.size();
    }
}
