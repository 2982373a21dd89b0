package io.sluice.batch.format;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** The sum of a column so far under each decimal mark, since the mark may not be settled yet. */
final class RunningSum {
    /** A spreadsheet adds in binary, so its total of many rows can be off in the last of its 15 digits. */
    private static final int DIGITS_COMPARED = 12;

    private static final BigDecimal BELOW_A_CENT = new BigDecimal("0.001");

    private BigDecimal eitherWay = BigDecimal.ZERO;
    private BigDecimal withPoint = BigDecimal.ZERO;
    private BigDecimal withComma = BigDecimal.ZERO;

    void add(Numeral number) {
        String point = number.withPoint();
        String comma = number.withComma();
        if (point != null && comma != null && !point.equals(comma)) {
            withPoint = withPoint.add(new BigDecimal(point));
            withComma = withComma.add(new BigDecimal(comma));
        } else if (point != null || comma != null) {
            eitherWay = eitherWay.add(new BigDecimal(point != null ? point : comma));
        }
    }

    BigDecimal with(char mark) {
        return eitherWay.add(mark == '.' ? withPoint : withComma);
    }

    /** Whether the number is this sum under either mark. */
    boolean isHeldBy(Numeral number, boolean evenIfZero) {
        return matches(with('.'), number.withPoint(), evenIfZero) || matches(with(','), number.withComma(), evenIfZero);
    }

    private static boolean matches(BigDecimal sum, @Nullable String digits, boolean evenIfZero) {
        if (digits == null || (sum.signum() == 0 && !evenIfZero)) {
            return false;
        }
        BigDecimal gap = sum.subtract(new BigDecimal(digits)).abs();
        return gap.compareTo(sum.abs().movePointLeft(DIGITS_COMPARED).min(BELOW_A_CENT)) <= 0;
    }
}
