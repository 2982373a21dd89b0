package io.sluice.batch;

import io.sluice.batch.format.Refusals;
import io.sluice.batch.format.Sheet;
import io.sluice.batch.format.Spool;
import io.sluice.common.Problem;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Compares an upload with the count and the sum that its sender states. */
final class Expectations {
    /** An {@code expectSum}. */
    record Sum(String field, BigDecimal amount) {
        private static final Pattern FORM = Pattern.compile("(.{1,200}): ?(-?[0-9]{1,40}(?:\\.[0-9]{1,20})?)");

        static Sum parse(String text) {
            Matcher parts = FORM.matcher(text);
            if (!parts.matches()) {
                throw Problem.badRequest(
                        "expectSum must be a column and its sum, such as Amount:1250.00, with a decimal"
                                + " point and nothing between the thousands.");
            }
            return new Sum(parts.group(1), new BigDecimal(parts.group(2)));
        }
    }

    private Expectations() {}

    static void check(BatchFields fields, @Nullable Sheet sheet, Spool items) throws IOException {
        if (fields.expectItems() != null && fields.expectItems() != items.count()) {
            throw Problem.badRequest(
                    "expectItems is %d, but the upload has %d items. Check that it is the right file, and whole."
                            .formatted(fields.expectItems(), items.count()));
        }
        Sum expected = fields.expectedSum();
        if (expected == null) {
            return;
        }
        BigDecimal sum = sheet != null && sheet.statedSum() != null ? sheet.statedSum() : sum(expected.field(), items);
        if (sum.compareTo(expected.amount()) != 0) {
            throw Problem.badRequest(
                    "expectSum is %s, but %s adds up to %s. Check that it is the right file, and whole."
                            .formatted(
                                    expected.amount().toPlainString(),
                                    Refusals.quoted(expected.field()),
                                    sum.toPlainString()));
        }
    }

    private static BigDecimal sum(String field, Spool items) throws IOException {
        Sums sums = new Sums(List.of(field));
        items.pass(entry -> entry).forEachRemaining(entry -> {
            if (!sums.add(entry.item())) {
                throw entry.blame(Problem.badRequest(
                        "expectSum adds up " + Refusals.quoted(field) + ", which is missing or is not a number."));
            }
        });
        return sums.totals().getOrDefault(field, BigDecimal.ZERO);
    }
}
