package io.sluice.web;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.jspecify.annotations.Nullable;

/** The kinds of file that are not text, as told by their first bytes. It lets a refusal say what was really sent. */
public enum FileSignature {
    ZIP(
            "PK\3\4",
            "The body is a zip file, as an .xlsx workbook is. Send a workbook with \"Content-Type: "
                    + FileSignature.XLSX + "\", and unpack any other zip file."),
    GZIP("\37\u008B", "The body is compressed with gzip. Unpack it, as gunzip -c does, and send that."),
    OLD_EXCEL(
            "\u00D0\u00CF\21\u00E0",
            "The body is an old .xls workbook, or one with a password. Save it as .xlsx with no password, or as CSV."),
    PDF("%PDF-", "The body is a PDF document. Send the sheet that it was made from, as .xlsx or CSV.");

    public static final String XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
    public static final int BYTES = 5;

    private final String start;
    private final String advice;

    FileSignature(String start, String advice) {
        this.start = start;
        this.advice = advice;
    }

    /** Null if the bytes begin none of these. */
    public static @Nullable FileSignature of(byte[] beginning) {
        String text = new String(beginning, ISO_8859_1);
        for (FileSignature kind : values()) {
            if (text.startsWith(kind.start)) {
                return kind;
            }
        }
        return null;
    }

    /** What the file is, and how to send it. */
    public String advice() {
        return advice;
    }
}
