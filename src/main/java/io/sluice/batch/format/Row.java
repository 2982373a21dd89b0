package io.sluice.batch.format;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One row of a CSV file or a workbook, with at least one filled cell.
 *
 * @param line where it begins in a CSV file, or its number in a workbook
 * @param spansLines whether a quoted line end carries it over several lines of a CSV file
 * @param typed what a workbook knows of some cells besides their text, by column
 */
public record Row(long line, boolean spansLines, List<String> cells, Map<Integer, Typed> typed, boolean hidden) {
    /** The number of columns in an Excel sheet. */
    public static final int MAX_CELLS = 16_384;

    /** More than an item may have, since a row of an export holds the item's result too. */
    public static final int MAX_CHARS = 2 * Spool.MAX_ITEM_BYTES;

    public sealed interface Typed {}

    /**
     * A cell that holds a number, and so needs no decimal mark to be guessed.
     *
     * @param digits the number as JSON writes it, without the zeros that its format adds
     * @param shownAsId whether its format adds letters or separators to a whole number
     * @param total whether its formula adds up its own column
     */
    public record StoredNumber(String digits, Shown shown, boolean shownAsId, boolean total) implements Typed {}

    /** How what the sheet shows of a number compares with its value. */
    public enum Shown {
        AS_STORED,
        ROUNDED,
        AS_ANOTHER_NUMBER
    }

    /** A formula whose value the workbook does not hold. */
    public record Uncalculated() implements Typed {}

    /** A cell whose value is lost. The cause continues the sentence "The cell ...". */
    public record Damaged(String cause) implements Typed {}

    /** The cell's text, which is empty past the row's end. */
    String cell(int column) {
        return column < cells.size() ? cells.get(column) : "";
    }

    @Nullable
    Typed typed(int column) {
        return typed.isEmpty() ? null : typed.get(column);
    }

    Numeral number(int column) {
        return typed(column) instanceof StoredNumber stored
                ? Numeral.exactly(stored.digits())
                : Numeral.of(cell(column));
    }

    boolean isFilled(int column) {
        String cell = cell(column);
        return !cell.isEmpty() && (!Character.isWhitespace(cell.charAt(0)) || !cell.isBlank());
    }

    /** The filled cells, without the spaces around them. */
    List<String> filled() {
        return cells.stream().map(String::strip).filter(cell -> !cell.isEmpty()).toList();
    }

    /** The number of cells up to the last filled one. */
    int width() {
        int width = cells.size();
        while (width > 0 && !isFilled(width - 1)) {
            width--;
        }
        return width;
    }
}
