package io.sluice.batch.format;

/** White space as sheets have it, which includes the no-break spaces and byte-order marks that Java does not count. */
final class Spaces {
    private Spaces() {}

    static String strip(String text) {
        int start = 0;
        int end = text.length();
        while (start < end && isSpace(text.charAt(start))) {
            start++;
        }
        while (start < end && isSpace(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(start, end);
    }

    private static boolean isSpace(char c) {
        return c < 0x80 ? c <= ' ' && Character.isWhitespace(c) : Character.isSpaceChar(c) || c == UploadText.BOM;
    }
}
