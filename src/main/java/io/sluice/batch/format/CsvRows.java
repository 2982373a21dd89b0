package io.sluice.batch.format;

import static io.sluice.batch.format.Refusals.atLine;

import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.databind.ObjectReader;
import tools.jackson.dataformat.csv.CsvFactory;
import tools.jackson.dataformat.csv.CsvMapper;
import tools.jackson.dataformat.csv.CsvReadFeature;
import tools.jackson.dataformat.csv.CsvSchema;

/** Splits CSV text into rows of cells. */
final class CsvRows implements Rows, AutoCloseable {
    private static final CsvMapper MAPPER = new CsvMapper(CsvFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Row.MAX_CHARS)
                    .build())
            .build());

    /** Old programs end a file with Ctrl-Z. */
    private static final List<String> END_MARK = List.of("\u001A");

    private final JsonParser parser;
    private long nextLine = 1;

    CsvRows(Reader text, char delimiter, boolean dropSpaces) {
        ObjectReader reader = MAPPER.reader(CsvSchema.emptySchema().withColumnSeparator(delimiter));
        parser = (dropSpaces ? reader.with(CsvReadFeature.TRIM_SPACES) : reader).createParser(text);
    }

    @Override
    public @Nullable Row next() {
        long line = nextLine;
        try {
            for (; parser.nextToken() == JsonToken.START_ARRAY; line = nextLine) {
                nextLine++;
                List<String> cells = readCells(line);
                Row row = new Row(line, nextLine > line + 1, cells, Map.of(), false);
                if (row.width() > 0 && !cells.equals(END_MARK)) {
                    return row;
                }
            }
            return null;
        } catch (StreamConstraintsException e) {
            throw Refusals.rowTooLarge(line);
        } catch (StreamReadException e) {
            throw atLine(
                    line,
                    "has a quoted value that does not end at a delimiter or a line end."
                            + " Close the quote, and write a quote within a value as two.");
        }
    }

    /** Also counts the line ends within cells, since Jackson's own line number can count a quoted CRLF twice. */
    private List<String> readCells(long line) {
        List<String> cells = new ArrayList<>();
        int chars = 0;
        while (parser.nextToken() == JsonToken.VALUE_STRING) {
            String cell = parser.getString();
            cells.add(withoutTextFormula(cell));
            chars += cell.length();
            if (chars > Row.MAX_CHARS) {
                throw Refusals.rowTooLarge(line);
            }
            if (cells.size() > Row.MAX_CELLS) {
                throw atLine(line, "has more than 16,384 cells. Check the file's line ends.");
            }
            for (int i = 0; i < cell.length(); i++) {
                char c = cell.charAt(i);
                if (c <= '\r' && UploadText.endsLine(i == 0 ? '"' : cell.charAt(i - 1), c)) {
                    nextLine++;
                }
            }
        }
        return cells;
    }

    /** Programs write {@code ="00123"} so that Excel keeps the zeros. */
    private static String withoutTextFormula(String cell) {
        return cell.startsWith("=\"") && cell.indexOf('"', 2) == cell.length() - 1
                ? cell.substring(2, cell.length() - 1)
                : cell;
    }

    @Override
    public void close() {
        parser.close();
    }
}
