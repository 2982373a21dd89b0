package io.sluice.common;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.util.Locale;
import java.util.function.IntPredicate;

/** Makes text from callers and backends safe to store and to log. */
public final class Text {
    private Text() {}

    /** Decodes the first {@code length} bytes, leaving out a last character that is cut in two. */
    public static String beginning(byte[] bytes, int length, Charset charset) {
        CharBuffer text = CharBuffer.allocate(length);
        charset.newDecoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .onUnmappableCharacter(CodingErrorAction.REPLACE)
                .decode(ByteBuffer.wrap(bytes, 0, length), text, false);
        return text.flip().toString();
    }

    public static boolean isUnicode(String text) {
        return text.codePoints().noneMatch(c -> Character.getType(c) == Character.SURROGATE);
    }

    /** As {@link String#strip}, for callers who count other characters as spaces than Java does. */
    public static String strip(String text, IntPredicate isSpace) {
        int start = 0;
        int end = text.length();
        while (start < end && isSpace.test(text.charAt(start))) {
            start++;
        }
        while (start < end && isSpace.test(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(start, end);
    }

    /** As in "1,250". */
    public static String number(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    /** As in "1 item" and "1,250 items". */
    public static String count(long number, String noun) {
        return number(number) + " " + noun + (number == 1 ? "" : "s");
    }

    /** Makes the text fit to be an item's error. */
    public static String error(String text) {
        return line(text, 500);
    }

    /** Cuts the text to {@code longest} characters, and replaces line ends and control characters with spaces. */
    public static String line(String text, int longest) {
        StringBuilder line = new StringBuilder();
        text.codePoints().limit(longest).forEach(c -> line.appendCodePoint(isPrintable(c) ? c : ' '));
        return line.length() < text.length() ? line + "..." : line.toString();
    }

    /** As {@link #line}, but cuts out the middle, since a program's error ends with its cause. */
    public static String bothEnds(String text, int longest) {
        if (text.codePointCount(0, text.length()) <= longest) {
            return line(text, longest);
        }
        int half = longest / 2;
        return line(text, half) + line(text.substring(text.offsetByCodePoints(text.length(), -half)), half);
    }

    /** Stores refuse NUL and half a surrogate pair, and other control characters could forge a line of the log. */
    public static boolean isStorable(String text) {
        return text.codePoints().allMatch(Text::isStorable);
    }

    private static boolean isStorable(int c) {
        return !Character.isISOControl(c) && Character.getType(c) != Character.SURROGATE;
    }

    private static boolean isPrintable(int c) {
        int type = Character.getType(c);
        return isStorable(c) && type != Character.LINE_SEPARATOR && type != Character.PARAGRAPH_SEPARATOR;
    }
}
