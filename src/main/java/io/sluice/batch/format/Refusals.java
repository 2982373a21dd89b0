package io.sluice.batch.format;

import static java.util.stream.Collectors.joining;

import io.sluice.common.Problem;
import io.sluice.common.Text;
import java.util.List;

/** The wording that all refusals of a file share. */
public final class Refusals {
    private Refusals() {}

    /** A refusal whose cause continues the sentence "Line 7 ...". */
    public static Problem atLine(long line, String cause) {
        return Problem.badRequest("Line " + line + " " + cause).with("line", line);
    }

    /** As {@link #atLine}, and then advises to say which line is the header. */
    static Problem askForHeaderLine(long line, String cause) {
        return atLine(line, cause + " Add ?headerLine= with the number of the line that names the columns.")
                .offering("headerLine=");
    }

    public static Problem rowTooLarge(long line) {
        return Problem.tooLarge("Line " + line + " is too long: an item must be at most 256 KiB as JSON.")
                .with("line", line);
    }

    /** Text from the file, made short and safe enough for a message. */
    public static String quoted(String text) {
        return '"' + Text.line(text, 60) + '"';
    }

    /** The first few of such texts, with commas between them. */
    public static String quoted(List<String> texts, int most) {
        return texts.stream().limit(most).map(Refusals::quoted).collect(joining(", "))
                + (texts.size() > most ? " and more" : "");
    }
}
