package io.sluice.batch.format;

import static io.sluice.batch.format.Refusals.atLine;
import static io.sluice.batch.format.Refusals.quoted;

import io.sluice.batch.format.Header.Column;
import io.sluice.common.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Notices a row of totals. Sent as an item, it could pay the whole batch over again. */
final class Totals {
    private static final Pattern LABEL =
            Pattern.compile("(?iu)(?:grand |sub[- ]?|sous-)?(?:totals?|sum)(?: général)? ?:?"
                    + "|(?:zwischen|gesamt|end)?summe:?|gesamt:?");

    private static final String LABEL_INITIALS = "egstz";

    /** An account, a reference or a mail address. A row of totals has none of these. */
    private static final Pattern PAYEE = Pattern.compile("0[0-9]{2,}+|[A-Za-z]++[-_]?[0-9][\\w -]*+|[^@ ]++@[^@ ]++");

    private static final Pattern CURRENCY = Pattern.compile("\\p{Sc}|^[A-Z]{3} | [A-Z]{3}$");

    /** What the rows so far have in one column. */
    private static final class Tally {
        final Column column;
        final RunningSum sum = new RunningSum();
        boolean summed;
        boolean alwaysFilled;
        boolean everFilled;
        boolean countsRows = true;

        Tally(Column column, boolean summed) {
            this.column = column;
            this.summed = summed;
            alwaysFilled = !column.unnamed();
        }
    }

    private final List<Tally> tallies = new ArrayList<>();
    private final boolean amountsAreNamed;
    private long rows;

    /** Sums the columns that the templates use as numbers, or if there are none, each that begins with a number. */
    Totals(Header header, ReadingRules rules) {
        amountsAreNamed = header.columns().stream().anyMatch(column -> rules.isNumber(column.name()));
        header.columns()
                .forEach(column -> tallies.add(new Tally(column, !amountsAreNamed || rules.isNumber(column.name()))));
    }

    /** Counts the row as an item. */
    void add(Row row) {
        for (Tally tally : tallies) {
            boolean filled = row.isFilled(tally.column.index());
            if (filled && tally.summed) {
                Numeral number = number(row, tally);
                tally.summed = amountsAreNamed || tally.everFilled || number.isNumber();
                tally.sum.add(number);
            }
            tally.countsRows = isRowNumber(row, tally);
            tally.alwaysFilled = filled && (rows == 0 || tally.alwaysFilled);
            tally.everFilled |= filled;
        }
        rows++;
    }

    /** Refuses the row if it looks like the total of those before it, or like a note on them. */
    void requireItem(Row row, boolean last) {
        boolean leavesGap = leavesGap(row);
        boolean labelled = isLabelled(row);
        if (labelled && isLabel(row.filled().getFirst()) && (last ? rows > 0 : leavesGap)) {
            throw refusal(row, last, "begins with " + quoted(row.filled().getFirst()));
        }
        // The sum of one row, or a sum of zero, may well be an item, unless the row says what it is.
        Tally total = labelled || (leavesGap && rows > 1) ? summedIn(row, labelled) : null;
        if (total != null) {
            throw refusal(row, last, "holds the sum of the rows above it in the column " + quoted(total.column.name()));
        }
        if (leavesGap && rows > 0) {
            requireNoNote(row);
        }
    }

    /** A workbook, and the CSV saved from it, give a footnote as many cells as an item. */
    private void requireNoNote(Row row) {
        List<String> filled = row.filled();
        if (filled.size() == 1
                && filled.getFirst().contains(" ")
                && tallies.stream().filter(tally -> tally.alwaysFilled).count() > 2) {
            throw atLine(
                    row.line(),
                    "looks like a note, since it has only %s. Remove it. If it is an item, add ?asIs=true."
                            .formatted(quoted(filled.getFirst())));
        }
    }

    /** Refuses the row unless it is the total of those before it, since it is about to be left out. */
    void requireTotals(Row row) {
        boolean labelled = isLabelled(row);
        boolean addsUp = summedIn(row, labelled) != null
                && (!amountsAreNamed
                        || tallies.stream()
                                .filter(tally -> tally.summed && row.isFilled(tally.column.index()))
                                .allMatch(tally -> tally.sum.isHeldBy(number(row, tally), true)));
        if (!addsUp || !(labelled || (rows > 1 && leavesGap(row)))) {
            throw atLine(
                    row.line(),
                    "is the last row, which totalsRow says holds the totals, but it %s. Check that the file is whole, or"
                                    .formatted(addsUp ? "could be an item" : "is not the sum of the rows above it")
                            + " add ?totalsRow=false if it has no such row.");
        }
    }

    private boolean leavesGap(Row row) {
        for (Tally tally : tallies) {
            if (tally.alwaysFilled && !row.isFilled(tally.column.index())) {
                return true;
            }
        }
        return false;
    }

    private @Nullable Tally summedIn(Row row, boolean evenIfZero) {
        for (Tally tally : tallies) {
            if (tally.summed
                    && tally.everFilled
                    && !isRowNumber(row, tally)
                    && tally.sum.isHeldBy(number(row, tally), evenIfZero)) {
                return tally;
            }
        }
        return null;
    }

    /** In a first column that numbers the rows, the third is the sum of 1 and 2 by chance. */
    private boolean isRowNumber(Row row, Tally tally) {
        return rows < 4
                && tally.countsRows
                && !amountsAreNamed
                && tally.column.index() == 0
                && (row.cell(0).equals(Long.toString(rows + 1)) || row.cell(0).equals(Long.toString(rows)));
    }

    /** A payee may be called Total, so a row that is as full as the others and names an account is an item. */
    private boolean isLabelled(Row row) {
        for (String cell : row.cells()) {
            if (isLabel(cell.strip())) {
                List<String> filled = row.filled();
                return filled.size() > 1 && (leavesGap(row) || filled.stream().noneMatch(PAYEE.asMatchPredicate()));
            }
        }
        return false;
    }

    /** Looks at the first letter before the pattern, since every cell of a file comes here. */
    private static boolean isLabel(String text) {
        return !text.isEmpty()
                && LABEL_INITIALS.indexOf(Character.toLowerCase(text.charAt(0))) >= 0
                && LABEL.matcher(text).matches();
    }

    private static Numeral number(Row row, Tally tally) {
        Numeral number = row.number(tally.column.index());
        return number.isNumber()
                ? number
                : Numeral.of(CURRENCY.matcher(row.cell(tally.column.index())).replaceAll(""));
    }

    private static Problem refusal(Row row, boolean last, String sign) {
        return atLine(
                row.line(),
                "looks like a row of totals: it %s. %s If it is an item, add ?asIs=true."
                        .formatted(sign, last ? "Add ?totalsRow=true to check it and leave it out." : "Remove it."));
    }
}
