package io.sluice.batch.format;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A cell's text read as a number under each decimal mark. A reading is written as JSON writes numbers, with every
 * decimal kept, and is null if the text is no number under that mark.
 */
record Numeral(@Nullable String withPoint, @Nullable String withComma) {
    private static final Numeral NONE = new Numeral(null, null);

    /** Longer text is no amount, and would make sums slow. */
    private static final int LONGEST = 100;

    private static final Pattern POINT = pattern("\\.", ",");
    private static final Pattern COMMA = pattern(",", "\\.");

    /** Thousands are set apart by the other mark, a space or an apostrophe, or in pairs as in India. */
    private static Pattern pattern(String mark, String other) {
        String grouped =
                "[1-9][0-9]{0,2}(?<gap>[" + other + " '\u2019\u00A0\u202F\u2009])[0-9]{3}(?:\\k<gap>[0-9]{3})*";
        String indian = "[1-9][0-9]?(?:" + other + "[0-9]{2})+" + other + "[0-9]{3}";
        return Pattern.compile("(?<sign>[-+\u2212]?)(?<whole>[0-9]*|" + grouped + "|" + indian + ")(?:" + mark
                + "(?<fraction>[0-9]+))?(?<exponent>[eE][-+]?[0-9]{1,3})?");
    }

    static Numeral of(String cell) {
        String text = Spaces.strip(cell);
        if (text.isEmpty() || text.length() > LONGEST || Character.isLetter(text.charAt(0))) {
            return NONE;
        }
        Numeral plain = plain(text);
        return plain != null ? plain : new Numeral(read(POINT, text), read(COMMA, text));
    }

    /** A number whose value is not in doubt. */
    static Numeral exactly(String digits) {
        return new Numeral(digits, digits);
    }

    boolean isNumber() {
        return withPoint != null || withComma != null;
    }

    boolean hasTwoValues() {
        return withPoint != null && withComma != null && !withPoint.equals(withComma);
    }

    @Nullable
    String with(char mark) {
        return mark == '.' ? withPoint : withComma;
    }

    /** Reads the likes of 12 and -12.50 without a regular expression, since nearly every amount is one. */
    private static @Nullable Numeral plain(String text) {
        int start = text.charAt(0) == '-' ? 1 : 0;
        int point = digitsEnd(text, start);
        if (point == start || (text.charAt(start) == '0' && point > start + 1)) {
            return null;
        }
        if (point == text.length()) {
            return exactly(text);
        }
        int decimals = text.length() - point - 1;
        return text.charAt(point) == '.' && decimals > 0 && decimals != 3 && digitsEnd(text, point + 1) == text.length()
                ? new Numeral(text, null)
                : null;
    }

    private static int digitsEnd(String text, int from) {
        int end = from;
        while (end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= '9') {
            end++;
        }
        return end;
    }

    private static @Nullable String read(Pattern form, String text) {
        Matcher number = form.matcher(text);
        if (!number.matches()) {
            return null;
        }
        StringBuilder whole = new StringBuilder();
        number.group("whole").chars().filter(Character::isDigit).forEach(whole::appendCodePoint);
        String fraction = number.group("fraction");
        String exponent = number.group("exponent");
        boolean zeroPadded = whole.length() > 1 && whole.charAt(0) == '0';
        // 00123 is more likely an account than an amount, and 012,500 could be read with either mark.
        if (fraction == null ? whole.isEmpty() || zeroPadded : zeroPadded && fraction.length() == 3) {
            return null;
        }
        while (!whole.isEmpty() && whole.charAt(0) == '0') {
            whole.deleteCharAt(0);
        }
        boolean negative =
                !number.group("sign").isEmpty() && !number.group("sign").equals("+");
        return (negative ? "-" : "")
                + (whole.isEmpty() ? "0" : whole)
                + (fraction == null ? "" : "." + fraction)
                + (exponent == null ? "" : exponent);
    }
}
