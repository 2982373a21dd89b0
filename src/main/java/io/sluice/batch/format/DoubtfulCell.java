package io.sluice.batch.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A cell of an export that can be judged only beside the item that its row was written from.
 *
 * @param numeral the cell's text if it is another number under each decimal mark; null if the cell looks damaged
 */
public record DoubtfulCell(String column, @Nullable String numeral) {
    static void write(List<DoubtfulCell> cells, DataOutputStream out) throws IOException {
        out.writeInt(cells.size());
        for (DoubtfulCell cell : cells) {
            byte[] column = cell.column.getBytes(UTF_8);
            out.writeInt(column.length);
            out.write(column);
            out.writeUTF(cell.numeral == null ? "" : cell.numeral);
        }
    }

    static List<DoubtfulCell> read(DataInputStream in) throws IOException {
        List<DoubtfulCell> cells = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            String column = new String(in.readNBytes(in.readInt()), UTF_8);
            String numeral = in.readUTF();
            cells.add(new DoubtfulCell(column, numeral.isEmpty() ? null : numeral));
        }
        return cells;
    }
}
