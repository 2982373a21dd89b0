package io.sluice.batch.format;

import static io.sluice.batch.format.Refusals.atLine;
import static io.sluice.batch.format.Refusals.quoted;
import static java.util.Objects.requireNonNull;

import io.sluice.common.Problem;
import io.sluice.function.Field;
import io.sluice.json.Json;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Compares a row of an export with the item that it was written from, to find what a spreadsheet changed unasked. */
public record ExportedCells(Sheet sheet) {
    /** A spreadsheet keeps this many digits of a number. */
    private static final int KEPT_DIGITS = 15;

    /** A spreadsheet leaves a longer run of digits as text. */
    private static final Pattern DIGITS = Pattern.compile("[0-9]{1,309}");

    /** {@code earlier} is null if the item is no longer there. */
    public Optional<Problem> refusal(Spool.SpooledItem row, @Nullable Json earlier) {
        if (earlier != null && Arrays.equals(earlier.bytes(), row.item().bytes())) {
            return Optional.empty();
        }
        Map<String, String> cells = CsvExport.Input.of(row.item()).cells();
        Map<String, String> exact =
                earlier == null ? Map.of() : CsvExport.Input.of(earlier).cells();
        // Another pool's templates may spell a column in another letter case.
        Map<String, String> anyCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        anyCase.putAll(exact);
        for (DoubtfulCell doubt : requireNonNull(row.source()).doubts()) {
            String now = cells.getOrDefault(doubt.column(), "");
            Problem refusal =
                    judge(row.line(), doubt, now, exact.getOrDefault(doubt.column(), anyCase.get(doubt.column())));
            if (refusal != null) {
                return Optional.of(refusal);
            }
        }
        for (Map.Entry<String, String> cell : cells.entrySet()) {
            String column = cell.getKey();
            String before = exact.getOrDefault(column, anyCase.get(column));
            if (before != null
                    && !sheet.layout().asIs()
                    && hasLostDigits(Spaces.strip(cell.getValue()), Spaces.strip(before))
                    && !sheet.named().contains(new Field(column, true))) {
                String cause = "was exported as %s, and a spreadsheet drops leading zeros and digits past the 15th"
                        .formatted(quoted(before));
                return Optional.of(Damage.refusal(row.line(), column, cause, cell.getValue()));
            }
        }
        return Optional.empty();
    }

    private static @Nullable Problem judge(long line, DoubtfulCell doubt, String now, @Nullable String before) {
        if (now.equals(before)) {
            return null;
        } else if (doubt.numeral() == null) {
            return Damage.refusal(line, doubt.column(), "is not known to be what the exported item had", now);
        }
        Numeral number = Numeral.of(doubt.numeral());
        String other = requireNonNull(now.equals(number.withPoint()) ? number.withComma() : number.withPoint());
        if (before == null || !isSameNumber(other, before)) {
            return null;
        }
        return atLine(
                line,
                ("has %s in the column %s, which would be sent as %s, but with the other decimal mark is the %s that"
                                + " was exported. Write it with nothing between the thousands, and not with three"
                                + " decimals.")
                        .formatted(quoted(doubt.numeral()), quoted(doubt.column()), now, other));
    }

    private static boolean isSameNumber(String number, String text) {
        try {
            return Numeral.of(text).isNumber() && new BigDecimal(number).compareTo(new BigDecimal(text.strip())) == 0;
        } catch (NumberFormatException notAsJsonWritesIt) {
            return false;
        }
    }

    /** Excel cuts the digits past the 15th, and LibreOffice rounds them. */
    private static boolean hasLostDigits(String now, String before) {
        if (now.equals(before)
                || !DIGITS.matcher(now).matches()
                || !DIGITS.matcher(before).matches()) {
            return false;
        }
        BigDecimal is = new BigDecimal(now);
        BigDecimal was = new BigDecimal(before);
        if (is.compareTo(was) == 0) {
            return now.length() < before.length();
        }
        return was.precision() > KEPT_DIGITS
                && (is.compareTo(was.round(new MathContext(KEPT_DIGITS))) == 0
                        || (is.precision() == was.precision()
                                && is.toPlainString().regionMatches(0, was.toPlainString(), 0, KEPT_DIGITS)));
    }
}
