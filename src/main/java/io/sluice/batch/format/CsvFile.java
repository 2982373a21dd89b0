package io.sluice.batch.format;

import static io.sluice.batch.format.UploadText.atLine;

import io.sluice.common.Problem;
import io.sluice.json.Json;
import java.io.IOException;
import java.io.PushbackReader;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.dataformat.csv.CsvFactory;
import tools.jackson.dataformat.csv.CsvMapper;
import tools.jackson.dataformat.csv.CsvSchema;

/** Reads the rows of a CSV file as items. */
public final class CsvFile {
    /** The number of columns in an Excel sheet. */
    private static final int MAX_CELLS = 16_384;

    /** More than an item may have, since a row of an export holds the item's result too. */
    private static final int MAX_ROW_CHARS = 2 * Spool.MAX_ITEM_BYTES;

    private static final CsvMapper MAPPER = new CsvMapper(CsvFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(MAX_ROW_CHARS)
                    .build())
            .build());

    private final JsonParser parser;
    private final Spool items;
    private long nextLine = 1;

    private record CsvRow(long line, List<String> cells) {}

    private CsvFile(JsonParser parser, Spool items) {
        this.parser = parser;
        this.items = items;
    }

    /** Adds each row to the spool, and returns the names of the items' fields as a JSON array. */
    public static Json read(Reader text, @Nullable Character delimiter, Spool items) throws IOException {
        String beginning = beginning(text);
        CsvLayout layout = CsvLayout.of(beginning, delimiter);
        PushbackReader whole = new PushbackReader(text, beginning.length() + 1);
        whole.unread(beginning.toCharArray());
        CsvSchema schema = CsvSchema.emptySchema().withColumnSeparator(layout.delimiter());
        try (JsonParser parser = MAPPER.reader(schema).createParser(whole)) {
            return new CsvFile(parser, items).readRows(layout);
        }
    }

    private static String beginning(Reader text) throws IOException {
        StringBuilder beginning = new StringBuilder();
        char[] buffer = new char[4096];
        int count = 0;
        while (count >= 0 && beginning.length() < Spool.MAX_ITEM_BYTES) {
            beginning.append(buffer, 0, count);
            count = text.read(buffer);
        }
        return beginning.append(buffer, 0, Math.max(count, 0)).toString();
    }

    private Json readRows(CsvLayout layout) throws IOException {
        if (layout.hasSepLine()) {
            nextRow();
        }
        CsvRow names = nextRow();
        if (names == null) {
            throw Problem.badRequest("The file is empty. It needs a header line, and a row for each item.");
        }
        CsvHeader header = new CsvHeader(names.line(), names.cells());
        CsvRow above = names;
        CsvRow last = names;
        for (CsvRow row = nextRow(); row != null; row = nextRow()) {
            boolean first = items.count() == 0;
            items.add(row.line(), header.item(row.line(), row.cells(), first));
            if (first) {
                SuspectRows.checkFirst(row.line(), names.cells(), row.cells());
            }
            above = last;
            last = row;
        }
        if (items.count() == 0) {
            throw atLine(names.line(), "is a header with no rows under it. Add a row for each item.");
        }
        if (items.count() > 1) {
            SuspectRows.checkLast(last.line(), above.cells(), last.cells());
        }
        return header.columns();
    }

    /** The next row that is not blank; null at the end of the file. */
    private @Nullable CsvRow nextRow() {
        while (parser.nextToken() == JsonToken.START_ARRAY) {
            long line = nextLine++;
            try {
                List<String> cells = readCells(line);
                for (String cell : cells) {
                    if (!cell.isBlank()) {
                        return new CsvRow(line, cells);
                    }
                }
            } catch (StreamConstraintsException e) {
                throw items.itemTooLarge(line);
            } catch (StreamReadException e) {
                throw atLine(
                        line,
                        "has a quoted value that does not end at a delimiter or a line end."
                                + " Close the quote, and write a quote within a value as two.");
            }
        }
        return null;
    }

    /** Also counts the line ends within cells, since Jackson's own line number can count a quoted CRLF twice. */
    private List<String> readCells(long line) {
        List<String> cells = new ArrayList<>();
        int chars = 0;
        while (parser.nextToken() == JsonToken.VALUE_STRING) {
            String cell = parser.getString();
            cells.add(cell);
            chars += cell.length();
            if (chars > MAX_ROW_CHARS) {
                throw items.itemTooLarge(line);
            }
            if (cells.size() > MAX_CELLS) {
                throw atLine(line, "has more than 16,384 cells. Check the file's line ends.");
            }
            for (int i = 0; i < cell.length(); i++) {
                nextLine += UploadText.endsLine(i == 0 ? '"' : cell.charAt(i - 1), cell.charAt(i)) ? 1 : 0;
            }
        }
        return cells;
    }
}
