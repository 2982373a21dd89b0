package io.sluice.batch.format;

import java.util.regex.Pattern;

/** Puts an apostrophe before a cell that a spreadsheet would run as a formula, in a way that can be undone. */
final class Formulas {
    /** The signs that begin a formula, and their full-width forms, which some spreadsheets treat the same. */
    private static final String OPENERS = "=+-@\uFF1D\uFF0B\uFF0D\uFF20";

    private static final Pattern NUMBER = Pattern.compile("[-+][0-9]++(?:[.,][0-9]++)?(?:[eE][-+]?[0-9]++)?");

    private Formulas() {}

    static String guard(String cell) {
        return needsGuard(cell) ? "'" + cell : cell;
    }

    static String undoGuard(String cell) {
        return cell.startsWith("'") && needsGuard(cell.substring(1)) ? cell.substring(1) : cell;
    }

    /** Skips leading apostrophes, so that a cell such as {@code '=1} gets another and comes back unchanged. */
    private static boolean needsGuard(String cell) {
        for (int i = 0; i < cell.length(); i++) {
            char c = cell.charAt(i);
            if (c == '\t' || c == '\r') {
                return true;
            }
            if (c != '\'' && c > ' ' && !Character.isSpaceChar(c) && c != UploadText.BOM) {
                return OPENERS.indexOf(c) >= 0
                        && !NUMBER.matcher(cell).region(i, cell.length()).matches();
            }
        }
        return false;
    }
}
