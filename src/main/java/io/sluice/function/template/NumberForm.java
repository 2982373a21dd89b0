package io.sluice.function.template;

import io.sluice.common.Text;
import io.sluice.json.JsonView;
import java.math.BigDecimal;
import java.util.regex.Pattern;

/** The ways in which a placeholder can read its value as a number. None of them ever rounds. */
enum NumberForm {
    AS_WRITTEN("number:", 0),
    HUNDREDTHS("minor:", 2),
    WHOLE_UNITS("minor0:", 0),
    THOUSANDTHS("minor3:", 3);

    private static final Pattern NUMBER = Pattern.compile("-?(?:0|[1-9][0-9]*)(?:\\.[0-9]+)?(?:[eE][-+]?[0-9]+)?");

    /** Bounds on an amount, so that a value such as 1e999999999 is never written out in full. */
    private static final int MOST_DIGITS = 30;

    private static final int LONGEST_TEXT = 100;

    final String prefix;
    private final int decimals;

    NumberForm(String prefix, int decimals) {
        this.prefix = prefix;
        this.decimals = decimals;
    }

    /** The value as a JSON number. */
    String write(JsonView value, Placeholder placeholder) {
        String text = value.text();
        if (!value.isNumber() && !NUMBER.matcher(text).matches()) {
            throw placeholder.misfit(describe(value) + ", which is not a number. Write it like -1234.50:"
                    + " with a decimal point, and no comma, space, plus sign or leading zero");
        } else if (this == AS_WRITTEN) {
            return text;
        }
        try {
            if (text.length() <= LONGEST_TEXT) {
                BigDecimal units =
                        new BigDecimal(text).scaleByPowerOfTen(decimals).stripTrailingZeros();
                if (units.scale() > 0) {
                    throw placeholder.misfit(describe(value) + ", which has "
                            + (decimals == 0 ? "decimals" : "more than " + decimals + " decimals")
                            + ". Sluice does not round amounts");
                } else if ((long) units.precision() - units.scale() <= MOST_DIGITS) {
                    return units.toPlainString();
                }
            }
        } catch (NumberFormatException | ArithmeticException _) {
            // The exponent is beyond even BigDecimal, so the refusal below applies.
        }
        throw placeholder.misfit(describe(value) + ", which has too many digits for an amount");
    }

    private static String describe(JsonView value) {
        return "is " + Text.line(value.json(), 40);
    }
}
