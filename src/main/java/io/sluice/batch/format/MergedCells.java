package io.sluice.batch.format;

import static io.sluice.batch.format.Refusals.atLine;
import static io.sluice.batch.format.Refusals.quoted;

import io.sluice.batch.format.Header.Column;
import io.sluice.batch.format.Rows.Merge;
import java.util.BitSet;
import java.util.List;

/**
 * Refuses a cell that shows the value of the row above but would be sent empty. A workbook lists its merges after its
 * rows, so the empty cells are noted until then.
 */
final class MergedCells {
    /** The number of rows in an Excel sheet. */
    private static final int LAST_LINE = 1 << 20;

    /** Each may take 128 KiB. */
    private static final int MOST_COLUMNS = 64;

    private record Watched(Column column, boolean amount, BitSet emptyLines) {}

    private final List<Watched> watched;

    /** Watches the columns that the templates name, or all if they name none. */
    MergedCells(Header header, ReadingRules rules) {
        List<String> named = rules.names();
        watched = header.columns().stream()
                .filter(column -> named.isEmpty() ? !column.unnamed() : named.contains(column.name()))
                .limit(MOST_COLUMNS)
                .map(column -> new Watched(column, rules.isNumber(column.name()), new BitSet()))
                .toList();
    }

    /** Returns whether the row lacks an amount, for which it will be refused whether merged or not. */
    boolean noteEmptyCells(Row row) {
        boolean lacksAmount = false;
        for (Watched one : watched) {
            if (!row.isFilled(one.column().index()) && row.line() <= LAST_LINE) {
                one.emptyLines().set((int) row.line());
                lacksAmount |= one.amount();
            }
        }
        return lacksAmount;
    }

    void requireNoneIn(List<Merge> merges) {
        for (Merge merge : merges) {
            for (Watched one : watched) {
                int index = one.column().index();
                int line = index < merge.firstColumn() || index > merge.lastColumn()
                        ? -1
                        : one.emptyLines().nextSetBit(merge.firstLine() + 1);
                if (line >= 0 && line <= merge.lastLine()) {
                    throw atLine(
                            line,
                            ("has no value of its own in the column %s, since the cells %s are merged. Unmerge them,"
                                            + " and give each row its own value.")
                                    .formatted(quoted(one.column().name()), merge.address()));
                }
            }
        }
    }
}
