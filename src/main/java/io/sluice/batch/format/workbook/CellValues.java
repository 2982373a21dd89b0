package io.sluice.batch.format.workbook;

import io.sluice.batch.format.Row.Damaged;
import io.sluice.batch.format.Row.StoredNumber;
import io.sluice.batch.format.Row.Typed;
import io.sluice.batch.format.Row.Uncalculated;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns what a workbook stores for a cell into text.
 *
 * @param from1904 whether its dates count from 1904, as old Macs did
 * @param uncalculated whether it asks to be calculated when it is opened, as workbooks that programs write do
 */
record CellValues(SharedStrings strings, List<CellFormat> styles, boolean from1904, boolean uncalculated) {
    /** A spreadsheet keeps 15 digits. Any more in the file are the noise of binary fractions. */
    private static final MathContext KEPT = new MathContext(15, RoundingMode.HALF_UP);

    private static final int LONGEST_NUMBER = 400;

    record Cell(String text, @Nullable Typed typed) {}

    /** {@code stored} is null if the cell has no value. Throws an unchecked exception if it does not fit its type. */
    Cell read(String type, int style, @Nullable String stored, boolean formula, boolean total) {
        boolean none = stored == null || (stored.isEmpty() && type.equals("n"));
        if (formula && (none || (uncalculated && "0".equals(stored)))) {
            return new Cell(none ? "" : "0", new Uncalculated());
        }
        if (stored == null || stored.isEmpty()) {
            return new Cell("", null);
        }
        return switch (type) {
            case "s" -> new Cell(strings.get(Integer.parseInt(stored.strip())), null);
            case "inlineStr", "d" -> new Cell(stored, null);
            case "str" -> new Cell(XmlPart.unescaped(stored), null);
            case "b" -> new Cell(stored.equals("0") || stored.equals("false") ? "FALSE" : "TRUE", null);
            case "e" -> new Cell(stored, new Damaged("holds an error"));
            case "n" -> number(parse(stored), style < styles.size() ? styles.get(style) : CellFormat.GENERAL, total);
            default -> throw new IllegalArgumentException("a cell has an unknown type");
        };
    }

    private static BigDecimal parse(String stored) {
        BigDecimal value = stored.length() > LONGEST_NUMBER ? null : new BigDecimal(stored.strip());
        if (value == null || Math.abs((long) value.scale()) > LONGEST_NUMBER) {
            throw new IllegalArgumentException("a number is out of range");
        }
        return value.round(KEPT).stripTrailingZeros();
    }

    private Cell number(BigDecimal value, CellFormat format, boolean total) {
        return switch (format) {
            case CellFormat.Dated dated -> {
                String iso = dated.iso(value.doubleValue(), from1904);
                yield iso == null
                        ? new Cell(value.toPlainString(), new Damaged("is shown as a date, but is none"))
                        : new Cell(iso, null);
            }
            case NumberFormat numeric -> plainNumber(numeric.withoutNoise(value), numeric, total);
        };
    }

    private static Cell plainNumber(BigDecimal value, NumberFormat format, boolean total) {
        String digits = value.toPlainString();
        return new Cell(
                format.withLeadingZeros(value, digits),
                value.precision() - value.scale() > KEPT.getPrecision()
                        ? new Damaged("is a number of more than 15 digits, of which a spreadsheet loses the last")
                        : new StoredNumber(digits, format.shows(value), format.makesId(value), total));
    }
}
