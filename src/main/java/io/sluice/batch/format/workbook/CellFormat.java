package io.sluice.batch.format.workbook;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.poi.ss.usermodel.DateUtil;
import org.jspecify.annotations.Nullable;

/** What a cell's number format says about its value: that it is a date, or which digits the sheet shows of it. */
sealed interface CellFormat {
    /** The parts of a format that are shown as they are, or set its colour, currency or padding. */
    Pattern DECORATION = Pattern.compile("\"[^\"]*\"|\\[(?![hms]+])[^]]*]|[\\\\_*].");

    CellFormat GENERAL = of(0, "General");

    static CellFormat of(int id, String code) {
        String bare = DECORATION.matcher(code.toLowerCase(Locale.ROOT)).replaceAll("");
        // The numbers of the East Asian date formats, which a workbook may use without spelling them out.
        boolean asianDate = code.isEmpty() && ((id >= 27 && id <= 36) || (id >= 50 && id <= 58));
        if (asianDate || DateUtil.isADateFormat(id, code)) {
            return new Dated(
                    asianDate || bare.contains("d") || bare.contains("y"),
                    bare.contains("h") || bare.contains("s"),
                    bare.contains("["));
        }
        String zeros = code.replaceFirst("(?s)^((?:\"0+\"|\\\\0)*+).*", "$1").replaceAll("[^0]", "");
        return new Numeric(zeros, Stream.of(bare.split(";", -1)).map(Digits::of).toList());
    }

    record Dated(boolean showsDate, boolean showsTime, boolean elapsed) implements CellFormat {
        /** The value in ISO 8601, or null if it is no date. */
        @Nullable
        String iso(double days, boolean from1904) {
            LocalDateTime time = days >= 0 && days < 3e6 ? DateUtil.getLocalDateTime(days, from1904, true) : null;
            if (time == null) {
                return null;
            } else if (elapsed && days >= 1) {
                return Duration.ofSeconds(Math.round(days * 86_400)).toString();
            } else if (!showsDate && days < 1) {
                return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
            }
            return (showsTime || days % 1 != 0
                            ? DateTimeFormatter.ISO_LOCAL_DATE_TIME
                            : DateTimeFormatter.ISO_LOCAL_DATE)
                    .format(time);
        }
    }

    /**
     * The format of a number.
     *
     * @param literalZeros those that it puts before every number
     * @param sections for positive numbers, and then for negative ones if they differ
     */
    record Numeric(String literalZeros, List<Digits> sections) implements CellFormat {
        String withLeadingZeros(BigDecimal value, String digits) {
            int missing = section(value).leastWhole() - Math.max(1, value.precision() - value.scale());
            if (missing <= 0 && literalZeros.isEmpty()) {
                return digits;
            }
            return (value.signum() < 0 ? "-" : "")
                    + literalZeros
                    + "0".repeat(Math.max(0, missing))
                    + value.abs().toPlainString();
        }

        /** The value must have no trailing zeros. */
        boolean rounds(BigDecimal value) {
            Digits shown = section(value);
            return value.signum() != 0
                    && (shown.scientific() ? value.precision() - 1 : value.scale()) > shown.decimals();
        }

        private Digits section(BigDecimal value) {
            return sections.get(value.signum() < 0 && sections.size() > 1 ? 1 : 0);
        }
    }

    /** How many digits a format shows before the decimal mark at least, and after it at most. */
    record Digits(int leastWhole, int decimals, boolean scientific) {
        /** "General" shows 11 characters. */
        private static final int GENERAL_DECIMALS = 9;

        static Digits of(String section) {
            String digits = section.replaceAll("[^0#?.,%e/]", "");
            if (section.contains("general") || !digits.matches(".*[0#?].*")) {
                return new Digits(0, GENERAL_DECIMALS, false);
            }
            boolean scientific = section.contains("e+") || section.contains("e-");
            String[] parts = digits.replaceFirst(scientific ? "e.*" : "/.*", "").split("\\.", 2);
            int decimals = parts.length > 1 ? parts[1].replaceAll("[^0#?]", "").length() : 0;
            // A percent sign shows two more decimals, and each comma at the end shows thousands.
            int percent = digits.contains("%") ? 2 : 0;
            int thousands = digits.length() - digits.replaceFirst(",+$", "").length();
            int leastWhole = scientific || percent > 0
                    ? 0
                    : parts[0].replaceAll("[^0]", "").length();
            return new Digits(leastWhole, decimals + percent - 3 * thousands, scientific);
        }
    }
}
