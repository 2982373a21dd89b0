package io.sluice.batch.format.workbook;

import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.poi.ss.util.CellReference;
import org.jspecify.annotations.Nullable;

/** Notices the formulas of one sheet that only add up their own column, and so say that their row is a total. */
final class SumFormulas {
    private static final int LONGEST = 2_000;
    private static final int MOST_SHARED = 10_000;

    private static final Pattern SUM =
            Pattern.compile("(?i)\\+?(?:ROUND\\()?(?:SUM\\(|SUBTOTAL\\([0-9]++,|(?:_xlfn\\.)?AGGREGATE\\(9,[0-9],)"
                    + "([^()]++)\\)(?:,[0-9]\\))?"
                    + "|\\+?([A-Z]++[0-9]++(?:\\+[A-Z]++[0-9]++)++)");

    /** What Excel writes into the totals row of a table. */
    private static final Pattern TABLE_TOTAL = Pattern.compile("(?i)SUBTOTAL\\([0-9]++,[^\\[(]*+\\[[^\\[@].*]\\)");

    private final Set<String> shared = new HashSet<>();

    /** A formula that was copied to other cells is stored once, and the copies have only its {@code sharedId}. */
    boolean addsUpColumn(String formula, @Nullable String sharedId, int column) {
        if (formula.isEmpty()) {
            return shared.contains(sharedId);
        }
        boolean total =
                formula.length() <= LONGEST && addsUp(formula.replace("$", "").replace(" ", ""), column);
        if (total && sharedId != null && shared.size() < MOST_SHARED) {
            shared.add(sharedId);
        }
        return total;
    }

    private static boolean addsUp(String formula, int column) {
        if (TABLE_TOTAL.matcher(formula).matches()) {
            return true;
        }
        Matcher sum = SUM.matcher(formula);
        if (!sum.matches()) {
            return false;
        }
        String letters = CellReference.convertNumToColString(column);
        for (String cell : (sum.group(1) != null ? sum.group(1) : sum.group(2)).split("[:,+]", -1)) {
            if (!cell.replaceFirst("[0-9]++$", "").equalsIgnoreCase(letters)) {
                return false;
            }
        }
        return true;
    }
}
