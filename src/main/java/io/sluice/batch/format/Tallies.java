package io.sluice.batch.format;

import io.sluice.batch.format.Header.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a run of rows adds up to and has in common, against which another row can be held. */
final class Tallies {
    private static final Pattern CURRENCY = Pattern.compile("\\p{Sc}|^[A-Z]{3} | [A-Z]{3}$");
    private static final Pattern LONG_NUMBER = Pattern.compile("[0-9]{4,}+");

    /** What the rows so far have in one column. */
    private static final class Tally {
        final Column column;
        final RunningSum sum = new RunningSum();
        boolean summed;
        boolean alwaysFilled;
        boolean alwaysId;
        boolean everFilled;
        boolean countsRows = true;

        Tally(Column column, boolean summed, boolean amount) {
            this.column = column;
            this.summed = summed;
            alwaysFilled = !column.unnamed();
            alwaysId = !amount;
        }
    }

    private final List<Tally> tallies = new ArrayList<>();
    private final boolean amountsAreNamed;
    private @Nullable Row latest;
    private long rows;

    /** Sums the columns that the templates use as numbers, or if there are none, each that begins with a number. */
    Tallies(Header header, ReadingRules rules) {
        amountsAreNamed = header.columns().stream().anyMatch(column -> rules.isNumber(column.name()));
        for (Column column : header.columns()) {
            boolean amount = rules.isNumber(column.name());
            tallies.add(new Tally(column, amount || !amountsAreNamed, amount));
        }
    }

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
            tally.alwaysId = tally.alwaysId && couldBeId(row.cell(tally.column.index()));
            tally.everFilled |= filled;
        }
        latest = row;
        rows++;
    }

    long rows() {
        return rows;
    }

    long alwaysFilledColumns() {
        return tallies.stream().filter(tally -> tally.alwaysFilled).count();
    }

    /** Whether the row leaves empty a cell that all these rows fill. */
    boolean hasGapIn(Row row) {
        for (Tally tally : tallies) {
            if (tally.alwaysFilled && !row.isFilled(tally.column.index())) {
                return true;
            }
        }
        return false;
    }

    /** Whether the row has mere words, or the count of these rows, where each of them has an id. */
    boolean lacksIdIn(Row row) {
        if (latest == null) {
            return false;
        }
        for (Tally tally : tallies) {
            int index = tally.column.index();
            if (tally.alwaysId && isNoId(row.cell(index), latest.cell(index))) {
                return !hasOwnIdBefore(index, row, latest);
            }
        }
        return false;
    }

    private boolean isNoId(String cell, String above) {
        return couldBeId(cell)
                ? cell.length() + 1 < above.length() && cell.equals(Long.toString(rows)) && amountsAreNamed
                : !cell.isBlank();
    }

    /** A row that begins with an account of its own is an item, even if its memo is the first without a digit. */
    private boolean hasOwnIdBefore(int end, Row row, Row above) {
        return tallies.stream()
                .filter(tally -> tally.alwaysId && tally.column.index() < end)
                .anyMatch(tally -> {
                    String cell = row.cell(tally.column.index()).strip();
                    return !cell.equals(above.cell(tally.column.index()).strip())
                            && (TotalLabels.isPayee(cell)
                                    || (amountsAreNamed
                                            && LONG_NUMBER.matcher(cell).matches()));
                });
    }

    /** Spreadsheets label a subtotal with its group and a word in their own language, as in "001 Ergebnis". */
    boolean isGroupNamedIn(Row row) {
        Row above = latest;
        return above != null
                && tallies.stream().filter(tally -> tally.alwaysId).anyMatch(tally -> {
                    String cell = row.cell(tally.column.index());
                    String group = above.cell(tally.column.index());
                    return cell.startsWith(group + " ") || cell.endsWith(" " + group);
                });
    }

    /** The column in which the row holds the sum of these rows, if any. */
    @Nullable
    Column summedIn(Row row, boolean evenIfZero) {
        for (Tally tally : tallies) {
            if (tally.summed
                    && tally.everFilled
                    && !isRowNumber(row, tally)
                    && tally.sum.isHeldBy(number(row, tally), evenIfZero)) {
                return tally.column;
            }
        }
        return null;
    }

    /** Whether the row holds a sum of these rows, and no amount that is not one. */
    boolean areTotalledBy(Row row, boolean evenIfZero) {
        return summedIn(row, evenIfZero) != null
                && (!amountsAreNamed
                        || tallies.stream()
                                .filter(tally -> tally.summed && row.isFilled(tally.column.index()))
                                .allMatch(tally -> tally.sum.isHeldBy(number(row, tally), true)));
    }

    /** The column of amounts that the row adds up with a formula, if any. */
    @Nullable
    Column formulaIn(Row row) {
        for (Tally tally : tallies) {
            if (tally.summed && row.typed(tally.column.index()) instanceof Row.StoredNumber number && number.total()) {
                return tally.column;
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

    private static boolean couldBeId(String cell) {
        for (int i = 0; i < cell.length(); i++) {
            char c = cell.charAt(i);
            if ((c >= '0' && c <= '9') || c == '@') {
                return true;
            }
        }
        return false;
    }

    private static Numeral number(Row row, Tally tally) {
        Numeral number = row.number(tally.column.index());
        return number.isNumber()
                ? number
                : Numeral.of(CURRENCY.matcher(row.cell(tally.column.index())).replaceAll(""));
    }
}
