package io.sluice.batch;

import static io.sluice.batch.UploadText.atLine;

import java.util.List;
import java.util.regex.Pattern;

/** Refuses the rows of a spreadsheet that are well-formed, but were most likely never meant to be sent as they are. */
final class SuspectRows {
    private static final Pattern UNIT = Pattern.compile("[\\p{Sc}%]|[(\\[][\\p{L}\\p{Sc}%/ ]{1,12}[)\\]]");
    private static final Pattern TOTAL = Pattern.compile("(?i)(grand |sub-?)?(totals?|sum|summe|gesamt):?");

    private SuspectRows() {}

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

    /** For the last of several rows. Sent as an item, a total could pay the whole batch over again. */
    static void checkLast(long line, List<String> cells) {
        List<String> filled = filled(cells);
        if (filled.size() > 1 && TOTAL.matcher(filled.getFirst()).matches()) {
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
