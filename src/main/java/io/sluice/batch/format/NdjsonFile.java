package io.sluice.batch.format;

import static io.sluice.batch.format.Refusals.atLine;

import io.sluice.common.Problem;
import io.sluice.json.BadJson;
import io.sluice.json.VerbatimReader;
import java.io.IOException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;

/** Reads items written as one JSON value a line. */
public final class NdjsonFile {
    private static final JsonFactory FACTORY = VerbatimReader.factory(0);
    private static final String KEEP_LINE_ENDS = "With curl, use --data-binary: -d removes the line ends.";

    private NdjsonFile() {}

    public static void read(UploadText text, Spool items) throws IOException {
        boolean endsInNumber = false;
        try (VerbatimReader json = new VerbatimReader(FACTORY, text)) {
            long lastLine = 0;
            try {
                for (JsonToken token = json.next(); token != null; token = json.next()) {
                    String item = json.value();
                    if (json.line() == lastLine) {
                        throw atLine(lastLine, "has more than one JSON value. " + KEEP_LINE_ENDS);
                    }
                    lastLine = json.line();
                    if (item.indexOf('\n') >= 0 || item.indexOf('\r') >= 0) {
                        throw unfinished(lastLine);
                    }
                    items.add(lastLine, item);
                    endsInNumber = token.isNumeric();
                }
            } catch (VerbatimReader.TooLong e) {
                throw items.itemTooLarge(json.currentLine());
            } catch (JacksonException e) {
                throw json.line() > lastLine && json.line() < json.currentLine()
                        ? unfinished(json.line())
                        : malformed(e, json.currentLine(), text);
            }
        }
        if (items.count() == 0) {
            throw Problem.badRequest("The file has no items. Write one JSON value on each line.");
        }
        // If curl has removed the line ends, the lines 1, 2 and 3 arrive as the one item 123.
        if (endsInNumber && !text.hasLineEnd()) {
            throw atLine(1, "is a number with no line end, so it may be several run together. " + KEEP_LINE_ENDS);
        }
    }

    private static Problem unfinished(long line) {
        return atLine(line, "begins a JSON value that does not end on it. Put each item on one line, as jq -c does.");
    }

    private static Problem malformed(JacksonException e, long line, UploadText text) {
        if (e instanceof StreamConstraintsException) {
            return atLine(line, "is past the limit on nesting, which is 100 levels for an item.");
        }
        String advice = text.hasLineEnd() ? "" : " " + KEEP_LINE_ENDS;
        return atLine(line, "is not one JSON value. " + BadJson.explain(e, "").detail() + advice);
    }
}
