package io.sluice.batch.format;

import io.sluice.batch.format.Header.Column;
import java.math.BigDecimal;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the column that {@code expectSum} names. No template need use it as a number, so its cells stay as they are.
 */
final class StatedSum {
    private final Column column;
    private final NumberColumn numbers;
    private final RunningSum sum = new RunningSum();

    StatedSum(Header header, String name, ReadingRules rules, boolean commaSeparated) {
        int index = header.columnOf(name);
        column = new Column(index, header.names().get(index), false);
        numbers = new NumberColumn(name, rules.decimal(header.names().isExport()), commaSeparated);
    }

    void add(Row row, @Nullable SheetLayout earlier) {
        String text = row.cell(column.index());
        Numeral number = row.number(column.index());
        if (!number.isNumber()) {
            throw Refusals.atLine(
                    row.line(),
                    "cannot be added up for expectSum: "
                            + ItemWriter.notANumber(text, column).detail());
        }
        String digits =
                numbers.read(row.line(), text, number, earlier == null ? null : earlier.decimalOf(column.name()));
        sum.add(digits == null ? number : Numeral.exactly(digits));
    }

    BigDecimal finish() {
        numbers.finish();
        return sum.with(Objects.requireNonNullElse(numbers.mark(), '.'));
    }
}
