package io.sluice.function.http;

import static java.util.stream.Collectors.joining;

import io.sluice.function.Reply;
import io.sluice.function.http.client.BackendAnswer;
import io.sluice.function.template.HeaderTemplate;
import io.sluice.json.Json;
import io.sluice.json.VerbatimReader;
import java.util.Collection;
import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Hides the secrets that went out with a call, in case the backend echoes them in its answer. */
final class SecretRedactor {
    private static final int LONGEST_ESCAPE = 6;
    private static final Pattern STRING_OR_NUMBER =
            Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|(-?[0-9][-+.0-9eE]*+)");

    private final @Nullable Pattern pattern;
    private final int longest;

    SecretRedactor(Collection<String> values) {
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

    /** How many bytes to read past the point where an answer is cut, to recognize a secret that spans the cut. */
    int lookAheadBytes() {
        return longest * LONGEST_ESCAPE;
    }

    /** The answer as it is stored: with secrets hidden, and cut if it is too long. */
    Reply reply(BackendAnswer answer) {
        String text = answer.text();
        if (answer.bodyBytes() == 0) {
            return new Reply(answer.status(), null, false);
        } else if (answer.bodyBytes() > Reply.MAX_OUTPUT_BYTES) {
            int cut = answer.beginning(Reply.MAX_OUTPUT_BYTES).length();
            return new Reply(answer.status(), Json.string(hide(text, cut)), true);
        }
        String shown = hide(text);
        if (!shown.equals(text) && VerbatimReader.isJson(text)) {
            shown = hide(quoteNumbers(text));
        }
        return new Reply(answer.status(), Json.ofAnyText(shown), false);
    }

    String hide(String text) {
        return hide(text, text.length());
    }

    /** Puts quotes around each number that holds a secret, so that the text is still JSON once that is hidden. */
    private String quoteNumbers(String json) {
        return STRING_OR_NUMBER
                .matcher(json)
                .replaceAll(value ->
                        value.group(1) != null && !hide(value.group()).equals(value.group()) ? "\"$0\"" : "$0");
    }

    /** The text up to {@code cut}, with every secret hidden that begins before that point. */
    private String hide(String text, int cut) {
        if (pattern == null) {
            return text.substring(0, cut);
        }
        StringBuilder shown = new StringBuilder();
        int from = 0;
        for (Matcher match = pattern.matcher(text); match.find() && match.start() < cut; from = match.end()) {
            shown.append(text, from, match.start()).append(HeaderTemplate.HIDDEN);
        }
        return shown.append(text, from, Math.max(from, cut)).toString();
    }

    /** A regular expression for the character, either plain or escaped for JSON, a URL or HTML. */
    private static String spellings(int c) {
        return Character.isLetterOrDigit(c)
                ? Character.toString(c)
                : "(?i:\\\\u%1$04x|%%%1$02x|&#x%1$x;|&#%1$d;|\\\\?\\x{%1$x})".formatted(c);
    }
}
