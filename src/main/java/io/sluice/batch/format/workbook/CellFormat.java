package io.sluice.batch.format.workbook;

import java.time.Duration;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.poi.ss.usermodel.DateUtil;
import org.jspecify.annotations.Nullable;

/** What a cell's number format says about its value: that it is a date, or which digits the sheet shows of it. */
sealed interface CellFormat permits CellFormat.Dated, NumberFormat {
    /** The parts of a format that are shown as they are, or set its colour, currency or padding. */
    Pattern DECORATION = Pattern.compile("(?i)\"[^\"]*\"|\\[(?![hms]+])[^]]*]|[\\\\_*].");

    CellFormat GENERAL = of(0, "General");

    static CellFormat of(int id, String code) {
        // POI would take the letters of a literal, as in "DE"00000, for those of a date.
        String codes = DECORATION.matcher(code).replaceAll("");
        String bare = codes.toLowerCase(Locale.ROOT);
        // The numbers of the East Asian date formats, which a workbook may use without spelling them out.
        boolean asianDate = code.isEmpty() && ((id >= 27 && id <= 36) || (id >= 50 && id <= 58));
        if (asianDate || DateUtil.isADateFormat(id, codes)) {
            return new Dated(
                    asianDate || bare.contains("d") || bare.contains("y"),
                    bare.contains("h") || bare.contains("s"),
                    bare.contains("["));
        }
        return NumberFormat.of(code);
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
}
