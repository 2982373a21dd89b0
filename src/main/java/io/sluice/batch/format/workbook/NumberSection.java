package io.sluice.batch.format.workbook;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What one section of a number format does to a number's digits.
 *
 * @param leastWhole how many digits it shows before the decimal mark at least
 * @param decimals how many of the value's decimals it shows at most
 * @param misleads whether it shows the digits of another number, as {@code 0"."00} and {@code #,##0,} do
 * @param minus whether it begins with a minus
 * @param makesId whether it makes an id of a whole number, as {@code "P-"0000} and {@code 00-00-00} do
 */
record NumberSection(
        int leastWhole, int decimals, boolean scientific, boolean misleads, boolean minus, boolean makesId) {
    /** "General" shows 11 characters. */
    static final int GENERAL_DECIMALS = 9;

    private static final Pattern TOKEN = Pattern.compile("(?is)\"(?<quoted>[^\"]*)\"|\\\\(?<escaped>.)|\\[[^]]*]|[_*]."
            + "|(?<code>general|e[-+]|[0#?@.,%/])|(?<plain>.)");

    /** Splits an {@link #outline} into what comes before the digits, the digits with all between them, and the rest. */
    private static final Pattern AROUND_DIGITS = Pattern.compile("([^0#?.]*+)(.*[0#?])(.*)");

    private static final Pattern UNBROKEN = Pattern.compile("[0#?,.]*+");

    /** Thousands that are set apart by literal characters, where a locale has no other way to do it. */
    private static final Pattern GROUPED =
            Pattern.compile("[0#?,]++(?:p##(?=p))*+(?: [0#?]{3}|p#[0#?]{2})++(?:\\.[0#? ]*+)?");

    /** Literal digits or a decimal mark, which would be read as the number's beginning. */
    private static final Pattern LEADS_IN = Pattern.compile(".*n[zp ]*|(?:.*[^x])?pz*");

    /** Literal digits that would be read as the number's end, which a mere ".00" does not change. */
    private static final Pattern RUNS_ON = Pattern.compile("(?!pzz?(?![zn]))[p .]*[zn].*");

    static NumberSection of(String code) {
        String outline = outline(code);
        Matcher parts = AROUND_DIGITS.matcher(outline.replaceFirst("(?<=[0#?.])[e/].*", ""));
        if (!parts.matches()) {
            return new NumberSection(0, GENERAL_DECIMALS, false, false, false, false);
        }
        String before = parts.group(1);
        String digits = parts.group(2);
        String after = parts.group(3);
        boolean scientific = outline.contains("e");
        // A percent sign shows two more decimals, and each comma after the digits shows thousands.
        boolean percent = outline.contains("%");
        int thousands = count(after, ",") + count(digits.replaceFirst("^.*?(,*)\\..*|.*", "$1"), ",");
        String[] halves = digits.split("\\.", 2);
        int decimals = halves.length > 1 ? count(halves[1], "0#?") : 0;

        boolean fraction = outline.contains("/");
        boolean broken = !fraction && !UNBROKEN.matcher(digits).matches();
        boolean grouped = GROUPED.matcher(digits).matches();
        boolean otherDigits = thousands > 0
                || (broken && !grouped)
                || LEADS_IN.matcher(before).matches()
                || RUNS_ON.matcher(after).matches();
        // Decimals and thousands are the signs of a quantity, whose letters are only its unit.
        boolean quantity = count(digits, ".,") > 0 || (grouped && digits.contains("#")) || after.startsWith("p");
        return new NumberSection(
                scientific || percent ? 0 : count(halves[0], "0"),
                (outline.contains("g") ? GENERAL_DECIMALS : decimals) + (percent ? 2 : 0) - 3 * thousands,
                scientific,
                otherDigits || percent,
                before.strip().equals("-"),
                otherDigits || (!quantity && (broken || count(before + after, "xnp-") > 0)));
    }

    /** Keeps the codes that place digits, drops colours, padding and currency signs, and classes each literal. */
    private static String outline(String code) {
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

    /** A literal zero is z, another digit n, a point or comma p, a gap a space, and any other text x. */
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
