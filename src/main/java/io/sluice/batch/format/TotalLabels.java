package io.sluice.batch.format;

import java.util.regex.Pattern;

/** What the words in a cell say about whether its row is a total. */
final class TotalLabels {
    private static final Pattern LABEL =
            Pattern.compile("(?iu)(?:grand |sub[- ]?|sous-)?(?:totals?|sum)(?: général)? ?:?"
                    + "|(?:(?:zwischen|gesamt|end)?summe|gesamt(?:betrag|ergebnis)?|(?:sub|eind)?totaal|totale"
                    + "|razem|итого|всего|[合总小][计計]):?");

    private static final String INITIALS = "egrstzив合总小";

    /** An account, a reference or a mail address. A row of totals has none of these. */
    private static final Pattern PAYEE = Pattern.compile("0[0-9]{2,}+|[A-Za-z]++[-_]?[0-9][\\w -]*+|[^@ ]++@[^@ ]++");

    private TotalLabels() {}

    /** Looks at the first letter before the pattern, since every cell of a file comes here. */
    static boolean isLabel(String text) {
        return !text.isEmpty()
                && INITIALS.indexOf(Character.toLowerCase(text.charAt(0))) >= 0
                && LABEL.matcher(text).matches();
    }

    /** "Batch total" and "Total May" could also be names, so they count only in a row that holds the sum. */
    static boolean mentionsTotal(String text) {
        int space = text.length() - " total".length();
        return space > 0
                && ((text.charAt(space) == ' ' && text.regionMatches(true, space, " total", 0, 6))
                        || (text.charAt(5) == ' ' && text.regionMatches(true, 0, "total ", 0, 6)));
    }

    static boolean isPayee(String text) {
        return PAYEE.matcher(text).matches();
    }
}
