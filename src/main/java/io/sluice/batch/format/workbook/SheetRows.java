package io.sluice.batch.format.workbook;

import static java.util.Objects.requireNonNullElse;

import io.sluice.batch.format.Refusals;
import io.sluice.batch.format.Row;
import io.sluice.batch.format.Rows;
import io.sluice.batch.format.workbook.CellValues.Cell;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Streams the rows of one sheet. */
final class SheetRows implements Rows, Closeable {
    /** Many cells can refer to one long text, and empty cells are not stored, so a small part can be a huge sheet. */
    private static final long MAX_CHARS = 2 * Archive.MAX_UNPACKED_BYTES;

    /** A sheet with more is merged throughout, so that the first of them already refuse it. */
    private static final int MOST_MERGES = 50_000;

    private static final Pattern RANGE = Pattern.compile("([A-Z]{1,3})([0-9]{1,7}):([A-Z]{1,3})([0-9]{1,7})");

    private final List<Merge> merges = new ArrayList<>();
    private final SumFormulas sums = new SumFormulas();
    private final XmlPart xml;
    private final CellValues values;
    private long line;
    private long chars;
    private int widest;

    SheetRows(InputStream part, CellValues values) {
        xml = new XmlPart(part);
        this.values = values;
    }

    /** Reads to the part's very end after the last row, since only then is its checksum known. */
    @Override
    public @Nullable Row next() {
        for (String name = xml.nextElement(); name != null; name = xml.nextElement()) {
            try {
                if (name.equals("mergeCell")) {
                    readMerge();
                }
                Row row = name.equals("row") ? readRow() : null;
                if (row != null) {
                    return row;
                }
            } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
                throw Refusals.atLine(line, "of the workbook is damaged. Open it in a spreadsheet, and save it again.");
            }
        }
        return null;
    }

    @Override
    public List<Merge> merges() {
        return merges;
    }

    private void readMerge() {
        Matcher range = RANGE.matcher(requireNonNullElse(xml.attribute("ref"), ""));
        if (range.matches() && !range.group(2).equals(range.group(4)) && merges.size() < MOST_MERGES) {
            merges.add(new Merge(
                    range.group(),
                    Integer.parseInt(range.group(2)),
                    Integer.parseInt(range.group(4)),
                    columnAfter(-1, range.group(1)),
                    columnAfter(-1, range.group(3))));
        }
    }

    /** Null if the row is blank. */
    private @Nullable Row readRow() {
        String number = xml.attribute("r");
        long above = line;
        line = number == null ? above + 1 : Integer.parseInt(number);
        require(line > above, "rows are out of order");
        boolean hidden = xml.flag("hidden") || "0".equals(xml.attribute("ht"));
        List<String> cells = new ArrayList<>();
        Map<Integer, Row.Typed> typed = new HashMap<>();
        long charsAbove = chars;
        boolean filled = false;
        int column = -1;
        for (String name = xml.nextWithin("row"); name != null; name = xml.nextWithin("row")) {
            if (!name.equals("c")) {
                continue;
            }
            column = columnAfter(column, xml.attribute("r"));
            Cell cell = readCell(column);
            if (cell.typed() != null) {
                typed.put(column, cell.typed());
            }
            if (!cell.text().isEmpty()) {
                chars += cell.text().length();
                while (cells.size() < column) {
                    cells.add("");
                }
                cells.add(cell.text());
                filled |= !cell.text().isBlank();
            }
            if (chars - charsAbove > Row.MAX_CHARS) {
                throw Refusals.rowTooLarge(line);
            }
        }
        widest = Math.max(widest, cells.size());
        chars += filled ? widest : 0;
        if (chars > MAX_CHARS) {
            throw Archive.tooLarge();
        }
        if (!filled && !typed.isEmpty()) {
            throw Refusals.atLine(
                    line, "has only formulas that were never calculated. Open the file in a spreadsheet, and save it.");
        }
        return filled ? new Row(line, false, cells, typed, hidden) : null;
    }

    private Cell readCell(int column) {
        String type = requireNonNullElse(xml.attribute("t"), "n");
        int style = Integer.parseInt(requireNonNullElse(xml.attribute("s"), "0"));
        String stored = null;
        boolean formula = false;
        boolean total = false;
        for (String name = xml.nextWithin("c"); name != null; name = xml.nextWithin("c")) {
            switch (name) {
                case "v" -> stored = xml.text();
                case "is" -> stored = xml.string("is");
                case "f" -> {
                    formula = true;
                    String sharedId = xml.attribute("si");
                    total = sums.addsUpColumn(xml.text(), sharedId, column);
                }
                default -> {}
            }
        }
        return values.read(type, style, stored, formula, total);
    }

    /** The column in an address such as AB12, or the next one if the cell has no address. */
    private static int columnAfter(int previous, @Nullable String address) {
        int column = address == null ? previous + 2 : 0;
        for (int i = 0; address != null && i < Math.min(4, address.length()) && address.charAt(i) >= 'A'; i++) {
            column = column * 26 + Character.toUpperCase(address.charAt(i)) - 'A' + 1;
        }
        require(column - 1 > previous && column <= Row.MAX_CELLS, "cells are out of order");
        return column - 1;
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }

    @Override
    public void close() throws IOException {
        xml.close();
    }
}
