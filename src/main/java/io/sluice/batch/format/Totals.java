package io.sluice.batch.format;

import static io.sluice.batch.format.Refusals.atLine;
import static io.sluice.batch.format.Refusals.quoted;

import io.sluice.batch.format.Header.Column;
import io.sluice.common.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Notices a row of totals. Sent as an item, it could pay the whole batch over again. */
final class Totals {
    /** How surely a row's words say that it is a total. */
    private enum Label {
        NONE,
        MENTIONED,
        PLAIN
    }

    private final Tallies above;
    private final Tallies belowFirst;

    /** The first row, for as long as it could be the total of those below it. */
    private @Nullable Row first;

    Totals(Header header, ReadingRules rules) {
        above = new Tallies(header, rules);
        belowFirst = new Tallies(header, rules);
    }

    /** Counts the row as an item. */
    void add(Row row) {
        above.add(row);
    }

    /** Refuses the row if it looks like a total or a note, and the first row if this one shows that to be a total. */
    void requireItem(Row row, boolean last) {
        boolean gap = above.hasGapIn(row);
        Label label = label(row, gap);
        if (label == Label.PLAIN && TotalLabels.isLabel(row.filled().getFirst()) && (last ? above.rows() > 0 : gap)) {
            throw refusal(row, last, "begins with " + quoted(row.filled().getFirst()));
        }
        Column summed = standsOut(row, label, gap, last) ? above.summedIn(row, label == Label.PLAIN) : null;
        if (summed != null) {
            throw refusal(row, last, "holds the sum of the rows above it in the column " + quoted(summed.name()));
        }
        Column formula = above.formulaIn(row);
        if (formula != null) {
            throw refusal(row, last, "has a formula that adds up the column " + quoted(formula.name()));
        }
        if (gap && above.rows() > 0) {
            requireNoNote(row);
        }
        if (above.rows() == 0) {
            first = row;
        } else {
            requireNoTotalOnTop(row, last);
        }
    }

    /** Refuses the row unless it is the total of those before it, since it is about to be left out. */
    void requireTotals(Row row) {
        if (isTheTotal(row)) {
            return;
        }
        requireNoTotalOnTop(row, true);
        // Alone, totalsRow=false would pay a total that only looks like an item.
        throw atLine(
                        row.line(),
                        "is the last row, which totalsRow says holds the totals, but it "
                                + (above.areTotalledBy(row, true)
                                        ? "could be an item. If it is the total, write Total in place of its account"
                                                + " and name."
                                        : "is not the sum of the rows above it. If it is the total, check that the"
                                                + " file is whole, and remove any subtotals.")
                                + " Only if it is an item, add ?totalsRow=false to send it.")
                .offering("totalsRow=false");
    }

    private boolean isTheTotal(Row row) {
        boolean gap = above.hasGapIn(row);
        Label label = above.formulaIn(row) != null ? Label.PLAIN : label(row, gap);
        return standsOut(row, label, gap, true) && above.areTotalledBy(row, label == Label.PLAIN);
    }

    /** An item may hold the sum by chance, above all that of one row, so a total must also differ from the items. */
    private boolean standsOut(Row row, Label label, boolean gap, boolean last) {
        boolean several = above.rows() > 1;
        return label != Label.NONE
                || (gap && (several || above.isGroupNamedIn(row)))
                || ((several || last) && above.lacksIdIn(row));
    }

    /** Stops once the first row is like those below it, so that a plain file is not added up twice. */
    private void requireNoTotalOnTop(Row row, boolean last) {
        Row top = first;
        if (top == null) {
            return;
        }
        belowFirst.add(row);
        boolean gap = belowFirst.hasGapIn(top);
        boolean labelled = label(top, gap) != Label.NONE;
        boolean unlike = belowFirst.lacksIdIn(top);
        if (!labelled && !unlike && !(gap && namesNoPayee(top))) {
            first = null;
            return;
        }
        boolean telling = labelled || belowFirst.rows() > 1 || (unlike && last);
        Column summed = telling ? belowFirst.summedIn(top, false) : null;
        if (summed != null) {
            throw refusal(top, false, "holds the sum of the rows below it in the column " + quoted(summed.name()));
        }
    }

    /** A workbook, and the CSV saved from it, give a footnote as many cells as an item. */
    private void requireNoNote(Row row) {
        List<String> filled = row.filled();
        if (filled.size() == 1 && filled.getFirst().contains(" ") && above.alwaysFilledColumns() > 2) {
            throw atLine(
                            row.line(),
                            "looks like a note, since it has only %s. Remove it. If it is an item, add ?asIs=true."
                                    .formatted(quoted(filled.getFirst())))
                    .offering("asIs=true");
        }
    }

    /** A payee may be called Total, so a row that is as full as the others and names an account is an item. */
    private static Label label(Row row, boolean gap) {
        Label label = Label.NONE;
        for (String cell : row.cells()) {
            String text = cell.strip();
            if (TotalLabels.isLabel(text)) {
                label = Label.PLAIN;
                break;
            } else if (TotalLabels.mentionsTotal(text)) {
                label = Label.MENTIONED;
            }
        }
        return label != Label.NONE && row.filled().size() > 1 && (gap || namesNoPayee(row)) ? label : Label.NONE;
    }

    private static boolean namesNoPayee(Row row) {
        return row.filled().stream().noneMatch(TotalLabels::isPayee);
    }

    /** Offers totalsRow only where it would work, since its refusal would lead back here. */
    private Problem refusal(Row row, boolean last, String sign) {
        String cause = "looks like a row of totals: it " + sign + ". ";
        String otherwise = " If it is an item, add ?asIs=true.";
        if (last && isTheTotal(row)) {
            return atLine(row.line(), cause + "Add ?totalsRow=true to check it and leave it out." + otherwise)
                    .offering("totalsRow=true", "asIs=true");
        }
        String advice = last
                ? "It is not the sum of all the rows above it, so check that the file is whole, and remove it"
                        + " and any subtotals."
                : "Remove it and any other subtotals.";
        return atLine(row.line(), cause + advice + otherwise).offering("asIs=true");
    }
}
