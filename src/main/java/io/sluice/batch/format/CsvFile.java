package io.sluice.batch.format;

import static io.sluice.batch.format.Refusals.atLine;

import io.sluice.queue.FileSettings;
import java.io.IOException;
import java.io.PushbackReader;
import java.io.Reader;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the rows of a CSV file as items. */
public final class CsvFile {
    /** How UTF-16 with no byte-order mark begins when it is read as UTF-8. */
    private static final Pattern MISDECODED = Pattern.compile("(?s).?\\x00");

    private static final Pattern JSON = Pattern.compile("[\\[\\s]*+\\{\\s*+\"[^\"]*+\"\\s*+:");

    /** Excel's way to name the delimiter, on a first line that is not a row. */
    private static final Pattern SEP_LINE = Pattern.compile("(?i)\"?sep=([^\"\r\n])\"?[,;\t]*(?=[\r\n])");

    private CsvFile() {}

    /** {@code implied} is the delimiter that the media type stands for, if it stands for one. */
    public static Sheet read(Reader text, @Nullable Character implied, ReadingRules rules, Spool items)
            throws IOException {
        String beginning = beginning(text);
        requireLines(beginning);
        // With no templates to miss their columns, a mislabelled file would pass for a table of one column.
        boolean mayBeMislabelled = implied != null && rules.named().isEmpty() && beginning.indexOf(implied) < 0;
        Character stated = mayBeMislabelled ? null : implied;
        Matcher sepLine = SEP_LINE.matcher(beginning);
        if (sepLine.lookingAt()) {
            stated = sepLine.group(1).charAt(0);
            beginning = beginning.substring(sepLine.end());
        }
        if (rules.options().delimiter() != null) {
            stated = FileSettings.parseDelimiter(rules.options().delimiter());
        } else if (stated == null && rules.defaults().delimiter() != null && !CsvExport.begins(beginning)) {
            stated = FileSettings.parseDelimiter(rules.defaults().delimiter());
        }
        CsvDialect dialect = CsvDialect.of(beginning, stated, rules);
        PushbackReader whole = new PushbackReader(text, beginning.length() + 1);
        whole.unread(beginning.toCharArray());
        try (CsvRows rows = new CsvRows(whole, dialect.delimiter(), dialect.spaced())) {
            return new SheetReader(rows, dialect, rules, items).read();
        }
    }

    private static String beginning(Reader text) throws IOException {
        StringBuilder beginning = new StringBuilder();
        char[] buffer = new char[4096];
        int count = 0;
        while (count >= 0 && beginning.length() < Spool.MAX_ITEM_BYTES) {
            beginning.append(buffer, 0, count);
            count = text.read(buffer);
        }
        return beginning.append(buffer, 0, Math.max(count, 0)).toString();
    }

    private static void requireLines(String beginning) {
        if (!beginning.isBlank() && beginning.indexOf('\n') < 0 && beginning.indexOf('\r') < 0) {
            throw atLine(
                    1,
                    "has no end, so the file has no rows under a header."
                            + " With curl, use --data-binary: -d removes the line ends.");
        }
        if (JSON.matcher(beginning).lookingAt()) {
            throw atLine(1, "is JSON. For one item a line, send \"Content-Type: application/x-ndjson\".")
                    .with("contentType", "application/x-ndjson");
        }
        if (MISDECODED.matcher(beginning).lookingAt()) {
            throw atLine(
                            1,
                            "is not in the charset that was named, or in UTF-8 if none was. Name the right one, such as"
                                    + " ?charset=utf-16le.")
                    .offering("charset=utf-16le");
        }
    }
}
