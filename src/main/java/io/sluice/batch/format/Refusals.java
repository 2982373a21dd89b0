package io.sluice.batch.format;

import io.sluice.common.Problem;
import io.sluice.common.Text;

/** The wording that all refusals of a file share. */
public final class Refusals {
    static final String NAME_THE_HEADER = "Add ?headerLine= with the number of the line that names the columns.";

    private Refusals() {}

    /** A refusal whose cause continues the sentence "Line 7 ...". */
    public static Problem atLine(long line, String cause) {
        return Problem.badRequest("Line " + line + " " + cause).with("line", line);
    }

    public static Problem rowTooLarge(long line) {
        return Problem.tooLarge("Line " + line + " is too long: an item must be at most 256 KiB as JSON.")
                .with("line", line);
    }

    /** Text from the file, made short and safe enough for a message. */
    public static String quoted(String text) {
        return '"' + Text.line(text, 60) + '"';
    }
}
