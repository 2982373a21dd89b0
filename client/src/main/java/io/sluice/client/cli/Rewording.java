package io.sluice.client.cli;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts the server's refusals, which speak of fields, query parameters and headers, in the words of the options. */
final class Rewording {
    private static final List<Map.Entry<String, String>> PHRASES = List.of(
            Map.entry(" With curl, use --data-binary[^.]*\\.", ""),
            Map.entry(" A JSON body names it in Content-Type\\.", ""),
            Map.entry("(?i)(?<=, )send \"Content-Type: application/x-ndjson\"", "add --format ndjson"),
            Map.entry("with \"Content-Type: [^\"]*spreadsheetml[^\"]*\"", "with --format xlsx"),
            Map.entry("(?:with |the header )?\"Content-Type: text/csv\"", "with --format csv"),
            Map.entry("check the Content-Type", "check --format"),
            Map.entry("Send the header \"Authorization: Bearer <token>\"", "Set SLUICE_TOKEN"),
            Map.entry("This Idempotency-Key", "This --idempotency-key"),
            Map.entry("^Idempotency-Key", "--idempotency-key"),
            Map.entry("Export with \\?state=", "Export with --state "),
            Map.entry("Search its batches with \\S+ instead", "Search one of its batches with --batch instead"),
            Map.entry(", or send a JSON body with a function such as .*", "."),
            Map.entry("An admin makes one with PUT \\S+", "See which there are with: sluice pools"),
            Map.entry("whenFull: queue", "--when-full queue"),
            Map.entry("without \"from\"", "without --from"),
            Map.entry("with \"state\": \"failed\"", "with --state failed"),
            Map.entry("^Each of indexes", "Each INDEX"),
            Map.entry("^q ", "TEXT "),
            Map.entry("The query parameter ", ""));

    /**
     * Text in quotes is the user's, and is passed over. A field is a word in camel case, one that is given a value, or
     * the first word of a refusal.
     */
    private static final Pattern FIELD = Pattern.compile(
            "\"[^\"]*\"|(?<![\\w./{-])\\??([a-z][A-Za-z]*)(?:=([\\w-]+|(?<=decimal=)[.,]|)|(?![\\w}]))");

    private Rewording() {}

    /** Only the fields that the command has an option for are renamed. */
    static String of(String detail, Collection<String> options) {
        String text = detail;
        for (Map.Entry<String, String> phrase : PHRASES) {
            text = text.replaceAll(phrase.getKey(), phrase.getValue());
        }
        return FIELD.matcher(text).replaceAll(found -> Matcher.quoteReplacement(asOption(found, options)));
    }

    private static String asOption(MatchResult found, Collection<String> options) {
        String field = found.group(1);
        String value = found.group(2);
        if (field == null) {
            return found.group();
        }
        String option = "--" + field.replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
        boolean isPlainWord = value == null && found.start() > 0 && option.equals("--" + field);
        if (isPlainWord || !options.contains(option)) {
            return found.group();
        } else if (value == null || value.isEmpty() || value.equals("true")) {
            return option;
        } else if (value.equals("false")) {
            return "--no-" + option.substring(2);
        }
        return option + " "
                + (value.length() == 1 && !Character.isLetterOrDigit(value.charAt(0)) ? "'" + value + "'" : value);
    }
}
