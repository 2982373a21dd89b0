package io.sluice.function.http.client;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The secret text that went out with a call, to be struck from whatever a backend echoes. */
public final class SecretRedactor {
    public static final String HIDDEN = "[hidden]";

    private static final int LONGEST_ESCAPE = 6;
    private static final Pattern STRING_OR_NUMBER =
            Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|(-?[0-9][-+.0-9eE]*+)");

    private final @Nullable Pattern pattern;
    private final int longest;

    public SecretRedactor(Collection<String> values) {
        longest = values.stream().mapToInt(String::length).max().orElse(0);
        pattern = values.isEmpty()
                ? null
                : Pattern.compile(values.stream()
                        .distinct()
                        .sorted(Comparator.comparingInt(String::length).reversed())
                        .map(value -> value.chars()
                                .mapToObj(SecretRedactor::spellings)
                                .collect(joining()))
                        .collect(joining("|")));
    }

    /** How many bytes past a cut must be read to recognize a credential that the cut would split. */
    public int reach() {
        return longest * LONGEST_ESCAPE;
    }

    public String hide(String text) {
        return hide(text, text.length());
    }

    /** Makes a string of each number that holds a credential, so that hiding it leaves JSON. */
    String quoteNumbers(String json) {
        return STRING_OR_NUMBER
                .matcher(json)
                .replaceAll(value ->
                        value.group(1) != null && !hide(value.group()).equals(value.group()) ? "\"$0\"" : "$0");
    }

    /** The text up to {@code cut}, less every credential that begins before it. */
    public String hide(String text, int cut) {
        if (pattern == null) {
            return text.substring(0, cut);
        }
        StringBuilder shown = new StringBuilder();
        int from = 0;
        for (Matcher match = pattern.matcher(text); match.find() && match.start() < cut; from = match.end()) {
            shown.append(text, from, match.start()).append(HIDDEN);
        }
        return shown.append(text, from, Math.max(from, cut)).toString();
    }

    /** A character as it is, or escaped for JSON, a URL or HTML. */
    private static String spellings(int c) {
        return Character.isLetterOrDigit(c)
                ? Character.toString(c)
                : "(?i:\\\\u%1$04x|%%%1$02x|&#x%1$x;|&#%1$d;|\\\\?\\x{%1$x})".formatted(c);
    }
}
