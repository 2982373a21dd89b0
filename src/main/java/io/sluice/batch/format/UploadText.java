package io.sluice.batch.format;

import static org.apache.commons.io.ByteOrderMark.UTF_16BE;
import static org.apache.commons.io.ByteOrderMark.UTF_16LE;
import static org.apache.commons.io.ByteOrderMark.UTF_32BE;
import static org.apache.commons.io.ByteOrderMark.UTF_32LE;
import static org.apache.commons.io.ByteOrderMark.UTF_8;

import io.sluice.common.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import org.apache.commons.io.input.BOMInputStream;

/** Decodes an upload by its byte-order mark, or else in the named charset. Invalid bytes are refused by line. */
public final class UploadText extends Reader {
    static final char BOM = '\uFEFF';

    /**
     * Replaces invalid bytes, so that {@link #read} can tell their line, which a decoder's exception would not. It is
     * half a surrogate pair, which no valid input decodes to.
     */
    private static final String UNDECODABLE = "\uDC00";

    private final Reader decoded;
    private final Charset charset;
    private char previous;
    private long line = 1;
    private long firstLineBeyondAscii;

    public UploadText(InputStream body, Charset named) throws IOException {
        BOMInputStream bytes = BOMInputStream.builder()
                .setInputStream(body)
                .setByteOrderMarks(UTF_8, UTF_16LE, UTF_16BE, UTF_32LE, UTF_32BE)
                .get();
        charset = bytes.hasBOM() ? Charset.forName(bytes.getBOMCharsetName()) : named;
        decoded = new InputStreamReader(
                bytes,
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
            } else if (c >= 0x80) {
                if (Character.isLowSurrogate(c) && !Character.isHighSurrogate(previous)) {
                    throw undecodable();
                }
                firstLineBeyondAscii = firstLineBeyondAscii == 0 ? line : firstLineBeyondAscii;
            }
            previous = c;
        }
        return count;
    }

    /** Sluice exports UTF-8, but a spreadsheet may have saved the export again in the pool's usual charset. */
    public void requireSameAsUtf8() {
        if (firstLineBeyondAscii > 0 && !charset.name().startsWith("UTF-")) {
            throw Refusals.atLine(
                            firstLineBeyondAscii,
                            ("is from an export, and reads differently in UTF-8 and in the pool's charset. Add"
                                            + " ?charset=utf-8 if the file is as Sluice wrote it, or ?charset=%s.")
                                    .formatted(charset))
                    .offering("charset=utf-8", "charset=" + charset);
        }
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
        return Refusals.atLine(
                        line,
                        ("has bytes that are not %s. Name the file's encoding, such as ?charset=windows-1252 for"
                                        + " Excel's plain CSV, or save it as UTF-8. A JSON body names it in"
                                        + " Content-Type.")
                                .formatted(charset))
                .offering("charset=windows-1252");
    }

    /** Leaves the body open, since whoever opened it closes it. */
    @Override
    public void close() {}
}
