package io.sluice.batch.format;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of a CSV file or a workbook, in order. All that follows the cells is the same for the two. */
public interface Rows {
    /** Cells of several rows that a workbook shows as one. Its address is such as B2:B3. */
    record Merge(String address, int firstLine, int lastLine, int firstColumn, int lastColumn) {}

    /** The next row that is not blank; null after the last. */
    @Nullable
    Row next() throws IOException;

    /** Known only once the last row has been read. */
    default List<Merge> merges() {
        return List.of();
    }

    /** Adds rows to the list until it has enough to find the header in, or holds a few megabytes. */
    default void sampleInto(List<Row> sample) throws IOException {
        long weight = 0;
        while (sample.size() < HeaderSearch.SAMPLE_ROWS && weight < 2L * Row.MAX_CHARS) {
            Row row = next();
            if (row == null) {
                return;
            }
            sample.add(row);
            for (String cell : row.cells()) {
                weight += cell.length() + 16;
            }
        }
    }
}
