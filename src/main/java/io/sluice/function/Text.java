package io.sluice.function;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;

/** Other people's text, made fit to keep and show. */
final class Text {
    private Text() {}

    /** The whole characters in the first bytes. */
    static String beginning(byte[] bytes, int length, Charset charset) {
        CharBuffer text = CharBuffer.allocate(length);
        charset.newDecoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .onUnmappableCharacter(CodingErrorAction.REPLACE)
                .decode(ByteBuffer.wrap(bytes, 0, length), text, false);
        return text.flip().toString();
    }

    static boolean isUnicode(String text) {
        return text.codePoints().noneMatch(c -> Character.getType(c) == Character.SURROGATE);
    }

    static String error(String text) {
        return line(text, 500);
    }

    /** One bounded line that any log or store can hold. */
    static String line(String text, int longest) {
        StringBuilder line = new StringBuilder();
        text.codePoints().limit(longest).forEach(c -> line.appendCodePoint(isPrintable(c) ? c : ' '));
        return line.length() < text.length() ? line + "..." : line.toString();
    }

    private static boolean isPrintable(int c) {
        int type = Character.getType(c);
        return type != Character.CONTROL
                && type != Character.SURROGATE
                && type != Character.LINE_SEPARATOR
                && type != Character.PARAGRAPH_SEPARATOR;
    }
}
