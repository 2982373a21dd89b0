package io.sluice.json;

import io.sluice.batch.format.Spool;
import java.io.IOException;
import java.io.Reader;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.json.JsonFactory;

/** Parses a stream of JSON and hands its values back exactly as they were written. It holds one value at a time. */
public final class VerbatimJson implements AutoCloseable {
    static final int MAX_NESTING = 100;

    /** Room for the field name that may stand before a value. */
    private static final int MAX_HELD_CHARS = Spool.MAX_ITEM_BYTES + 1024;

    /** Thrown from within a value that is longer than any item may be. */
    public static final class TooLong extends RuntimeException {
        TooLong() {
            super(null, null, false, false);
        }
    }

    private final JsonParser parser;
    private final StringBuilder held = new StringBuilder();
    private long heldFrom;
    private long usedUpTo;
    private long line;

    public VerbatimJson(JsonFactory factory, Reader text) {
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

    /** For values that lie that many levels down in their document. Their length is bounded here, not by Jackson. */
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

    /** Moves to the start of the next value, or the end of the enclosing one. Null at the end of the text. */
    @Nullable
    public JsonToken next() {
        return parser.nextValue();
    }

    /** The name of the member that {@link #next} has reached. */
    public String name() {
        return parser.currentName();
    }

    /** Reads the value that {@link #next} has reached to its end. */
    public String value() {
        TokenStreamLocation start = parser.currentTokenLocation();
        line = start.getLineNr();
        long from = start.getCharOffset();
        if (parser.currentToken().isScalarValue() && !parser.hasToken(JsonToken.VALUE_STRING)) {
            usedUpTo = from + parser.getStringLength();
        } else {
            parser.skipChildren().finishToken();
            usedUpTo = parser.currentLocation().getCharOffset();
        }
        return held.substring((int) (from - heldFrom), (int) (usedUpTo - heldFrom));
    }

    /** Lets go of the bracket that {@link #next} has reached, for a container that is read value by value. */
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

    /** Called once the parser has gone through all that is held, so what stays is part of one value. */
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
