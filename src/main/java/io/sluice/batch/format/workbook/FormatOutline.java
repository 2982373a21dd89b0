package io.sluice.batch.format.workbook;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One section of a number format, reduced to an alphabet that patterns can match. The codes {@code 0 # ? . , % /} stay,
 * an exponent becomes {@code e}, and General becomes {@code #g}. Of literal text, a zero becomes {@code z}, another
 * digit {@code n}, a point or comma {@code p}, a gap a space, and anything else but a minus {@code x}. So
 * {@code "P-"0000} is {@code x-0000}, and {@code 0"."00} is {@code 0p00}.
 *
 * @param digits from the first to the last place for a digit, without an exponent or a denominator
 */
record FormatOutline(String whole, String before, String digits, String after) {
    private static final Pattern TOKEN = Pattern.compile("(?is)\"(?<quoted>[^\"]*)\"|\\\\(?<escaped>.)|\\[[^]]*]|[_*]."
            + "|(?<code>general|e[-+]|[0#?@.,%/])|(?<plain>.)");

    /** Splits an outline into what comes before the digits, the digits with all between them, and the rest. */
    private static final Pattern AROUND_DIGITS = Pattern.compile("([^0#?.]*+)(.*[0#?])(.*)");

    private static final Pattern UNBROKEN = Pattern.compile("[0#?,.]*+");

    /** Thousands that are set apart by literal characters, where a locale has no other way to do it. */
    private static final Pattern GROUPED =
            Pattern.compile("[0#?,]++(?:p##(?=p))*+(?: [0#?]{3}|p#[0#?]{2})++(?:\\.[0#? ]*+)?");

    /** Literal digits or a decimal mark, which would be read as the number's beginning. */
    private static final Pattern LEADS_IN = Pattern.compile(".*n[zp ]*|(?:.*[^x])?pz*");

    /** Literal digits that would be read as the number's end, which a mere ".00" does not change. */
    private static final Pattern RUNS_ON = Pattern.compile("(?!pzz?(?![zn]))[p .]*[zn].*");

    /** Null if the section has no place for a digit. */
    static @Nullable FormatOutline of(String code) {
        String whole = outlineOf(code);
        Matcher parts = AROUND_DIGITS.matcher(whole.replaceFirst("(?<=[0#?.])[e/].*", ""));
        return parts.matches() ? new FormatOutline(whole, parts.group(1), parts.group(2), parts.group(3)) : null;
    }

    boolean isGeneral() {
        return whole.contains("g");
    }

    boolean isScientific() {
        return whole.contains("e");
    }

    boolean isPercent() {
        return whole.contains("%");
    }

    boolean beginsWithMinus() {
        return before.strip().equals("-");
    }

    int zerosBeforePoint() {
        return count(digits.split("\\.", 2)[0], "0");
    }

    int placesAfterPoint() {
        int point = digits.indexOf('.');
        return point < 0 ? 0 : count(digits.substring(point), "0#?");
    }

    /** Each comma after the digits, or just before their point, divides the number by a thousand. */
    int scalingCommas() {
        return count(after, ",") + count(digits.replaceFirst("^.*?(,*)\\..*|.*", "$1"), ",");
    }

    /** Whether a reader would take the digits that it shows for those of another number. */
    boolean showsOtherDigits() {
        return scalingCommas() > 0
                || (hasTextAmongDigits() && !isGroupedByText())
                || LEADS_IN.matcher(before).matches()
                || RUNS_ON.matcher(after).matches();
    }

    /** Decimals and thousands are the signs of a quantity, whose letters are only its unit. */
    boolean isQuantity() {
        return count(digits, ".,") > 0 || (isGroupedByText() && digits.contains("#")) || after.startsWith("p");
    }

    boolean addsText() {
        return hasTextAmongDigits() || count(before + after, "xnp-") > 0;
    }

    /** The gap in a fraction, as in {@code # ?/?}, does not count. */
    private boolean hasTextAmongDigits() {
        return !whole.contains("/") && !UNBROKEN.matcher(digits).matches();
    }

    private boolean isGroupedByText() {
        return GROUPED.matcher(digits).matches();
    }

    /** Keeps the codes that place digits, drops colours, padding and currency signs, and classes each literal. */
    private static String outlineOf(String code) {
        StringBuilder outline = new StringBuilder();
        for (Matcher token = TOKEN.matcher(code); token.find(); ) {
            String placing = token.group("code");
            if (placing != null) {
                outline.append(
                        switch (placing.toLowerCase(Locale.ROOT)) {
                            case "general", "@" -> "#g";
                            case "e+", "e-" -> "e";
                            default -> placing;
                        });
            }
            for (String kind : new String[] {"quoted", "escaped", "plain"}) {
                String literal = token.group(kind);
                if (literal != null) {
                    literal.chars().forEach(c -> outline.append(classOf(c)));
                }
            }
        }
        return outline.toString();
    }

    private static String classOf(int c) {
        return switch (c) {
            case '0' -> "z";
            case '1', '2', '3', '4', '5', '6', '7', '8', '9' -> "n";
            case '.', ',' -> "p";
            case '-' -> "-";
            case '\'', '\u2019' -> " ";
            default -> Character.isSpaceChar(c) ? " " : Character.getType(c) == Character.CURRENCY_SYMBOL ? "" : "x";
        };
    }

    private static int count(String text, String among) {
        return (int) text.chars().filter(c -> among.indexOf(c) >= 0).count();
    }
}
