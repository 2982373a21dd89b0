package io.sluice.batch.format;

import io.sluice.common.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;

/** Decodes an upload and drops its byte-order mark. Bytes that are invalid in its charset are refused by line. */
public final class UploadText extends Reader {
    static final char BOM = '\uFEFF';

    /**
     * Replaces invalid bytes, so that {@link #read} can tell their line, which a decoder's exception would not. It is
     * half a surrogate pair, which no valid input decodes to.
     */
    private static final String UNDECODABLE = "\uDC00";

    private final Reader decoded;
    private final Charset charset;
    private boolean begun;
    private char previous;
    private long line = 1;

    public UploadText(InputStream body, Charset charset) {
        this.charset = charset;
        decoded = new InputStreamReader(
                body,
                charset.newDecoder()
                        .onMalformedInput(CodingErrorAction.REPLACE)
                        .onUnmappableCharacter(CodingErrorAction.REPLACE)
                        .replaceWith(UNDECODABLE));
    }

    @Override
    public int read(char[] into, int offset, int length) throws IOException {
        int count = decoded.read(into, offset, length);
        for (int i = offset; i < offset + count; i++) {
            char c = into[i];
            if (endsLine(previous, c)) {
                line++;
            } else if (Character.isLowSurrogate(c) && !Character.isHighSurrogate(previous)) {
                throw undecodable();
            }
            previous = c;
        }
        boolean first = !begun;
        begun = true;
        if (first && count > 0 && into[offset] == BOM) {
            System.arraycopy(into, offset + 1, into, offset, count - 1);
            return count > 1 ? count - 1 : read(into, offset, length);
        }
        return count;
    }

    /** Whether a line has ended in what was read so far. */
    boolean hasLineEnd() {
        return line > 1;
    }

    /** LF, CR and CRLF each end one line. */
    static boolean endsLine(char previous, char c) {
        return c == '\r' || (c == '\n' && previous != '\r');
    }

    private Problem undecodable() {
        return atLine(
                line,
                ("has bytes that are not %s. Save the file as UTF-8, or name its encoding in Content-Type, such as"
                                + " \"; charset=windows-1252\" or \"; charset=utf-16\".")
                        .formatted(charset));
    }

    /** A refusal of the file, whose cause continues the sentence "Line 7 ...". */
    static Problem atLine(long line, String cause) {
        return Problem.badRequest("Line " + line + " " + cause).with("line", line);
    }

    /** Leaves the body open, since whoever opened it closes it. */
    @Override
    public void close() {}
}
