package io.sluice.function.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.sluice.function.Reply;
import io.sluice.function.template.HeaderTemplate;
import io.sluice.json.Json;
import io.sluice.json.VerbatimReader;
import java.util.Collection;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Hides the secrets that went out with a call, in case the backend echoes them in its answer. */
public final class SecretRedactor {
    /** That of a character which takes three bytes in UTF-8, once it is percent-encoded. */
    private static final int LONGEST_ESCAPE = 9;

    private static final Map<Integer, String> NAMED_ESCAPES = Map.of(
            (int) '&', "&amp;",
            (int) '<', "&lt;",
            (int) '>', "&gt;",
            (int) '"', "&quot;",
            (int) '\'', "&apos;",
            (int) ' ', "+",
            (int) '\n', "\\n",
            (int) '\r', "\\r",
            (int) '\t', "\\t");
    private static final Pattern STRING_OR_NUMBER =
            Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|(-?[0-9][-+.0-9eE]*+)");

    private final Set<String> values;
    private final @Nullable Pattern pattern;
    private final int longest;

    /** For each secret, a part that is the same however it is escaped. A text with none of these needs no search. */
    private final List<String> plainParts;

    public SecretRedactor(Collection<String> values) {
        this.values = Set.copyOf(values);
        longest = values.stream().mapToInt(String::length).max().orElse(0);
        plainParts = values.stream().map(SecretRedactor::longestPlainPart).toList();
        pattern = values.isEmpty()
                ? null
                : Pattern.compile(values.stream()
                        .distinct()
                        .sorted(Comparator.comparingInt(String::length).reversed())
                        .map(value -> value.codePoints()
                                .mapToObj(SecretRedactor::spellings)
                                .collect(joining()))
                        .collect(joining("|")));
    }

    /** This redactor if it knows the Base64 text already. Otherwise a new one, which also hides it, padded or not. */
    public SecretRedactor alsoHiding(String base64) {
        return values.contains(base64)
                ? this
                : new SecretRedactor(Stream.concat(values.stream(), Stream.of(base64, base64.replace("=", "")))
                        .toList());
    }

    /** How many bytes to read past the point where an answer is cut, to recognize a secret that spans the cut. */
    public int lookAheadBytes() {
        return longest * LONGEST_ESCAPE;
    }

    /** The answer as it is stored: with secrets hidden, and cut if it is too long or could not all be decoded. */
    public Reply reply(@Nullable Integer status, Received answer, @Nullable Json headers) {
        String text = answer.text();
        if (!answer.isWhole() || answer.length() > Reply.MAX_OUTPUT_BYTES) {
            int safeBytes = answer.length() - (answer.isWhole() ? 0 : lookAheadBytes());
            int cut = answer.beginning(Math.clamp(safeBytes, 0, Reply.MAX_OUTPUT_BYTES))
                    .length();
            return new Reply(status, Json.string(hide(text, 0, cut)), true, headers);
        } else if (answer.length() == 0) {
            return new Reply(status, null, false, headers);
        }
        String shown = hide(text);
        if (!shown.equals(text) && VerbatimReader.isJson(text)) {
            shown = hide(quoteNumbers(text));
        }
        return new Reply(status, Json.ofAnyText(shown), false, headers);
    }

    public String hide(String text) {
        return hide(text, 0, text.length());
    }

    /** The last characters of the text, with every secret hidden that reaches into them. */
    public String end(String text, int characters) {
        int dropped = text.codePointCount(0, text.length()) - characters;
        return dropped <= 0 ? hide(text) : "..." + hide(text, text.offsetByCodePoints(0, dropped), text.length());
    }

    /** Puts quotes around each number that holds a secret, so that the text is still JSON once that is hidden. */
    private String quoteNumbers(String json) {
        return STRING_OR_NUMBER
                .matcher(json)
                .replaceAll(value ->
                        value.group(1) != null && !hide(value.group()).equals(value.group()) ? "\"$0\"" : "$0");
    }

    /** The text from {@code start} up to {@code cut}, with every secret hidden that lies even partly in there. */
    private String hide(String text, int start, int cut) {
        if (pattern == null || plainParts.stream().noneMatch(text::contains)) {
            return text.substring(start, cut);
        }
        StringBuilder shown = new StringBuilder();
        int from = start;
        for (Matcher match = pattern.matcher(text); match.find() && match.start() < cut; ) {
            if (match.end() > start) {
                shown.append(text, from, Math.max(from, match.start())).append(HeaderTemplate.HIDDEN);
                from = match.end();
            }
        }
        return shown.append(text, from, Math.max(from, cut)).toString();
    }

    private static String longestPlainPart(String value) {
        String longest = "";
        for (int start = 0, end = 0; end <= value.length(); end++) {
            if (end == value.length() || !isNeverEscaped(value.charAt(end))) {
                longest = end - start > longest.length() ? value.substring(start, end) : longest;
                start = end + 1;
            }
        }
        return longest;
    }

    private static boolean isNeverEscaped(int c) {
        return c < 128 && Character.isLetterOrDigit(c);
    }

    /** A regular expression for the character, either plain or escaped for JSON, a URL, a form, XML or HTML. */
    private static String spellings(int c) {
        String plain = Character.toString(c);
        if (isNeverEscaped(c)) {
            return plain;
        }
        String inJson = plain.chars().mapToObj("\\\\u%04x"::formatted).collect(joining());
        String inUrl = HexFormat.of().withPrefix("%").formatHex(plain.getBytes(UTF_8));
        String named = NAMED_ESCAPES.containsKey(c) ? Pattern.quote(NAMED_ESCAPES.get(c)) + "|" : "";
        return "(?i:%2$s|%3$s|%4$s&#x%1$x;|&#%1$d;|\\\\?\\x{%1$x})".formatted(c, inJson, inUrl, named);
    }
}
