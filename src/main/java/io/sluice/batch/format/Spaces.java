package io.sluice.batch.format;

import io.sluice.common.Text;

/** White space as sheets have it, which includes the no-break spaces and byte-order marks that Java does not count. */
final class Spaces {
    private Spaces() {}

    static String strip(String text) {
        return Text.strip(text, Spaces::isSpace);
    }

    private static boolean isSpace(int c) {
        return c < 0x80 ? c <= ' ' && Character.isWhitespace(c) : Character.isSpaceChar(c) || c == UploadText.BOM;
    }
}
