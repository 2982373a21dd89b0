package io.sluice.batch.format;

import static io.sluice.batch.format.Refusals.atLine;
import static io.sluice.batch.format.Refusals.quoted;

import io.sluice.batch.format.Header.Column;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Notices an amount such as 1,250.00 that its unquoted comma has cut in two, in a row that still has the right number
 * of cells. Only the other rows can tell that from two numbers side by side.
 */
final class CutAmounts {
    private static final Pattern THOUSANDS = Pattern.compile("[-+]?[1-9][0-9]{0,2},[0-9]{3}(?:\\.[0-9]{1,2})?");
    private static final Pattern CENTS = Pattern.compile("[-+]?[0-9]++(?:\\.[0-9]{3})*+,[0-9]{2}");

    private record Suspect(long line, String amount, String rest) {}

    private final Column column;
    private @Nullable Suspect withFraction;
    private @Nullable Suspect withThousands;
    private @Nullable Suspect withCents;
    private boolean hasOtherRows;
    private boolean nextHoldsNumbers;
    private boolean nextHoldsText;
    private boolean alwaysPoint = true;
    private boolean alwaysComma = true;

    CutAmounts(Column column) {
        this.column = column;
    }

    void add(Row row) {
        if (nextHoldsNumbers) {
            return;
        }
        String amount = row.cell(column.index());
        String next = row.cell(column.index() + 1);
        if (!looksNumeric(next.strip())) {
            int mark = amount.length() < 3 ? ' ' : amount.charAt(amount.length() - 3);
            hasOtherRows = true;
            nextHoldsText |= !next.isBlank();
            alwaysPoint &= mark == '.';
            alwaysComma &= mark == ',';
            return;
        }
        Suspect suspect = new Suspect(row.line(), amount, next);
        String joined = amount.strip() + "," + next;
        if (CENTS.matcher(joined).matches()) {
            withCents = withCents == null ? suspect : withCents;
        } else if (!THOUSANDS.matcher(joined).matches()) {
            nextHoldsNumbers = true;
        } else if (next.contains(".")) {
            withFraction = withFraction == null ? suspect : withFraction;
        } else {
            withThousands = withThousands == null ? suspect : withThousands;
        }
    }

    /** A bare 250 or 50 may well be a reference, so it counts only where every other amount has its cents. */
    void finish() {
        if (hasOtherRows && !nextHoldsNumbers) {
            refuseIf(nextHoldsText || alwaysPoint, withFraction);
            refuseIf(alwaysPoint, withThousands);
            refuseIf(alwaysComma, withCents);
        }
    }

    private void refuseIf(boolean odd, @Nullable Suspect suspect) {
        if (odd && suspect != null) {
            throw atLine(
                    suspect.line(),
                    ("has %s in the column %s and then %s, which looks like one amount cut at its comma. If it is, put"
                                    + " it in quotes and give the row a cell for each column. If not, write the amount"
                                    + " with its decimals.")
                            .formatted(quoted(suspect.amount()), quoted(column.name()), quoted(suspect.rest())));
        }
    }

    private static boolean looksNumeric(String text) {
        for (int i = text.startsWith("-") ? 1 : 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if ((c < '0' || c > '9') && c != '.' && c != ',') {
                return false;
            }
        }
        return !text.isEmpty() && Character.isDigit(text.charAt(text.length() - 1));
    }
}
