package io.sluice.json;

import java.io.IOException;
import java.io.Reader;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.json.JsonFactory;

/**
 * Parses JSON and hands its values back exactly as they were written. Reading from a stream, it holds only one value at
 * a time, so an upload can be of any size. For a value that is already in memory, {@link JsonView} is more convenient.
 */
public final class VerbatimReader implements AutoCloseable {
    /** The longest value that a stream may have, which is the limit on an item. */
    public static final int MAX_VALUE_BYTES = 256 * 1024;

    /** The extra is for the field name that may stand before a value. */
    private static final int MAX_HELD_CHARS = MAX_VALUE_BYTES + 1024;

    private static final int MAX_NESTING = 100;
    private static final Set<String> LITERALS = Set.of("true", "false", "null");

    /** A backend's answer or a pool's function may be nested more deeply than an item, up to Jackson's own limit. */
    private static final JsonFactory IN_MEMORY = factory(StreamReadConstraints.DEFAULT_MAX_DEPTH - MAX_NESTING)
            .rebuild()
            .enable(TokenStreamFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
            .build();

    /** Thrown when a value in a stream proves longer than {@link #MAX_VALUE_BYTES}. */
    public static final class TooLong extends RuntimeException {}

    private final JsonParser parser;

    /** The text from the offset {@code heldFrom} on. Whatever lies before {@code usedUpTo} is no longer needed. */
    private final StringBuilder held = new StringBuilder();

    private long heldFrom;
    private long usedUpTo;
    private long line;

    public VerbatimReader(JsonFactory factory, Reader text) {
        parser = factory.createParser(ObjectReadContext.empty(), new Reader() {
            @Override
            public int read(char[] into, int offset, int length) throws IOException {
                dropUsed();
                int count = text.read(into, offset, length);
                held.append(into, offset, Math.max(count, 0));
                return count;
            }

            @Override
            public void close() {}
        });
    }

    /** Copies nothing, so take offsets from {@link #start} and {@link #skip} in place of calling {@link #value}. */
    VerbatimReader(byte[] bytes, int from, int to) {
        parser = IN_MEMORY.createParser(ObjectReadContext.empty(), bytes, from, to - from);
    }

    /**
     * A factory for a document whose items lie {@code depth} levels down. Jackson's limits on the length of numbers and
     * names are lifted, since no number is converted and the length of the whole value is limited.
     */
    public static JsonFactory factory(int depth) {
        return JsonFactory.builder()
                .disable(TokenStreamFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNestingDepth(MAX_NESTING + depth)
                        .maxNumberLength(Integer.MAX_VALUE)
                        .maxNameLength(Integer.MAX_VALUE)
                        .build())
                .build();
    }

    /** Whether the text is exactly one well-formed JSON value. */
    public static boolean isJson(String text) {
        if (!looksLikeJson(text.strip())) {
            return false;
        }
        try (JsonParser parser = IN_MEMORY.createParser(ObjectReadContext.empty(), text)) {
            parser.nextToken();
            return parser.skipChildren().nextToken() == null;
        } catch (JacksonException e) {
            return false;
        }
    }

    /** Spares plain text, such as "ok", the cost of a parser's exception. */
    private static boolean looksLikeJson(String text) {
        return !text.isEmpty() && ("{[\"-0123456789".indexOf(text.charAt(0)) >= 0 || LITERALS.contains(text));
    }

    /** Moves to the start of the next value, or the end of the enclosing one. Null at the end of the text. */
    public @Nullable JsonToken next() {
        return parser.nextValue();
    }

    /** The name of the member that {@link #next} has reached. */
    public String name() {
        return parser.currentName();
    }

    /** Reads the value that {@link #next} has reached to its end. */
    public String value() {
        line = parser.currentTokenLocation().getLineNr();
        long from = start();
        usedUpTo = skip(from);
        return held.substring((int) (from - heldFrom), (int) (usedUpTo - heldFrom));
    }

    /** The offset at which the value that {@link #next} has reached begins. */
    long start() {
        return offset(parser.currentTokenLocation());
    }

    /** Goes past the value that begins at {@code start}, and returns the offset of its end. */
    long skip(long start) {
        if (parser.currentToken().isScalarValue() && !parser.hasToken(JsonToken.VALUE_STRING)) {
            return start + parser.getStringLength();
        }
        parser.skipChildren().finishToken();
        return offset(parser.currentLocation());
    }

    /** Jackson counts bytes or characters, depending on its input, and gives -1 for the other. */
    private static long offset(TokenStreamLocation location) {
        return Math.max(location.getByteOffset(), location.getCharOffset());
    }

    /** The content of the string that {@link #next} has reached. */
    public String string() {
        return parser.getString();
    }

    /** Call this at each bracket of a container that is read member by member, so that it is not held whole. */
    public void passBracket() {
        usedUpTo = parser.currentLocation().getCharOffset();
    }

    /** The line on which the latest {@link #value} began. */
    public long line() {
        return line;
    }

    /** The line that the parser has reached. */
    public long currentLine() {
        return parser.currentLocation().getLineNr();
    }

    /** Runs when the parser has read all that is held and asks for more, so what remains is part of one value. */
    private void dropUsed() {
        int used = (int) Math.max(0, usedUpTo - heldFrom);
        while (used < held.length() && (held.charAt(used) <= ' ' || held.charAt(used) == ',')) {
            used++;
        }
        held.delete(0, used);
        heldFrom += used;
        if (held.length() > MAX_HELD_CHARS) {
            throw new TooLong();
        }
    }

    @Override
    public void close() {
        parser.close();
    }
}
