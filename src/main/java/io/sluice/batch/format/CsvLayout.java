package io.sluice.batch.format;

import static io.sluice.batch.format.UploadText.atLine;

import io.sluice.common.Problem;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A CSV file's delimiter, as worked out from its first lines.
 *
 * @param hasSepLine whether line 1 is Excel's {@code sep=;}, which names the delimiter and is not a row
 */
public record CsvLayout(char delimiter, boolean hasSepLine) {
    static final String TITLE_ADVICE = "The first line must name the columns: remove any title above it.";

    private static final int SAMPLE_ROWS = 20;

    /** How UTF-16 begins when it is read as UTF-8, and UTF-8's byte-order mark when it is read as Windows-1252. */
    private static final Pattern MISDECODED = Pattern.compile("(?s).?\\x00|\\xEF\\xBB\\xBF");

    private static final Pattern SEP_LINE = Pattern.compile("(?i)\"?sep=([^\"\r\n])\"?[,;\t]*(?=[\r\n])");
    private static final Pattern QUOTED = Pattern.compile("(?<![^,;\t\r\n])\"((?:[^\"]++|\"\")*+)\"?");
    private static final Pattern SYNTAX = Pattern.compile("[,;|\t\r\n]");
    private static final Pattern EMPTY_ROW = Pattern.compile("[,;\\s]*");
    private static final Pattern NOTE = Pattern.compile("^# |^```|: ");
    private static final Pattern WORDS = Pattern.compile("[\\p{L} _-]+");
    private static final Pattern IDENTIFIER = Pattern.compile("(?=.*[0-9@])[\\p{Alnum}@._-]++");

    /** Parses the query parameter {@code delimiter}. */
    public static char delimiter(String given) {
        String text = given.equals("tab") || given.equals("\\t") ? "\t" : given;
        if (text.length() != 1 || "\"\r\n".contains(text) || Character.isLetterOrDigit(text.charAt(0))) {
            throw Problem.badRequest("delimiter must be tab, or one sign such as a comma, a semicolon or a bar.");
        }
        return text.charAt(0);
    }

    /**
     * Tells the layout from the beginning of a file.
     *
     * @param given the delimiter, if the caller named it
     */
    static CsvLayout of(String beginning, @Nullable Character given) {
        if (!beginning.isBlank() && beginning.indexOf('\n') < 0 && beginning.indexOf('\r') < 0) {
            throw atLine(
                    1,
                    "has no end, so the file has no rows under a header."
                            + " With curl, use --data-binary: -d removes the line ends.");
        }
        if (MISDECODED.matcher(beginning).lookingAt()) {
            throw atLine(
                    1,
                    "is not in the charset that Content-Type gives or implies. Save the file as UTF-8 and give none, or"
                            + " name the right one, such as \"; charset=utf-16le\".");
        }
        Matcher sepLine = SEP_LINE.matcher(beginning);
        if (sepLine.lookingAt()) {
            return new CsvLayout(given != null ? given : sepLine.group(1).charAt(0), true);
        }
        return new CsvLayout(given != null ? given : findDelimiter(beginning), false);
    }

    private static char findDelimiter(String beginning) {
        String unquoted = QUOTED.matcher(beginning)
                .replaceAll(cell ->
                        Matcher.quoteReplacement(SYNTAX.matcher(cell.group(1)).replaceAll("*")));
        long headerLine =
                1 + unquoted.lines().takeWhile(EMPTY_ROW.asMatchPredicate()).count();
        List<String> rows = unquoted.lines()
                .filter(EMPTY_ROW.asMatchPredicate().negate())
                .limit(SAMPLE_ROWS)
                .toList();
        if (rows.isEmpty()) {
            return ',';
        }
        String header = rows.getFirst();
        List<Character> present =
                Stream.of(',', ';', '\t').filter(c -> count(header, c) > 0).toList();
        if (present.isEmpty()) {
            requireOneColumn(rows, headerLine);
            return ',';
        }
        List<Character> fitting = present.size() == 1
                ? present
                : present.stream()
                        .filter(c -> rows.stream().allMatch(row -> count(row, c) == count(header, c)))
                        .toList();
        if (fitting.size() != 1) {
            throw atLine(
                    headerLine,
                    "has more than one of comma, semicolon and tab. Name the delimiter with ?delimiter=. "
                            + TITLE_ADVICE);
        }
        if (isTitled(rows, fitting.getFirst())) {
            throw atLine(
                    headerLine,
                    "looks like a title above the header. " + TITLE_ADVICE
                            + " If it does name the columns, add ?delimiter= to say so.");
        }
        return fitting.getFirst();
    }

    /**
     * Whether line 1 is a title such as "Payouts, May", which can have as many cells as the header. The signs are prose
     * in line 1, only words in line 2, and digits in every line after that.
     */
    private static boolean isTitled(List<String> rows, char delimiter) {
        return rows.size() > 2
                && rows.get(0).contains(delimiter + " ")
                && !rows.get(1).contains(delimiter + " ")
                && WORDS.matcher(rows.get(1).replace(delimiter, ' ')).matches()
                && rows.stream().skip(2).allMatch(row -> row.chars().anyMatch(Character::isDigit));
    }

    /**
     * Refuses a file without delimiters that seems to begin with a title. Any line is a valid header for one column, so
     * the real header would silently become an item.
     */
    private static void requireOneColumn(List<String> rows, long headerLine) {
        if (rows.getFirst().contains("|")) {
            throw atLine(
                    headerLine, "may be separated by bars. Name the delimiter with ?delimiter=%7C or ?delimiter=,");
        }
        boolean widerBelow = rows.stream().anyMatch(row -> row.contains(";") || row.contains("\t"));
        List<String> belowTitle =
                rows.stream().skip(1).dropWhile(NOTE.asPredicate()).toList();
        boolean headerBelow = belowTitle.size() > 2
                && WORDS.matcher(belowTitle.getFirst()).matches()
                && belowTitle.stream().skip(1).allMatch(IDENTIFIER.asMatchPredicate());
        if (widerBelow || headerBelow || NOTE.matcher(rows.getFirst()).find()) {
            throw atLine(
                    headerLine,
                    "looks like a title above the header. " + TITLE_ADVICE
                            + " If it does name the file's one column, add ?delimiter=, to say so.");
        }
    }

    private static long count(String row, char delimiter) {
        return row.chars().filter(c -> c == delimiter).count();
    }
}
