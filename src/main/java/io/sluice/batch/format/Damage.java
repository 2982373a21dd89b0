package io.sluice.batch.format;

import static io.sluice.batch.format.Refusals.atLine;
import static io.sluice.batch.format.Refusals.quoted;

import io.sluice.common.Problem;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Notices the cells in which a spreadsheet has replaced a value by something else. */
final class Damage {
    /** The errors of Excel and LibreOffice in their main languages, and the hashes of a column that is too narrow. */
    private static final Pattern ERROR = Pattern.compile(
            "#(?:N/A|NV|N/D|N/B|GETTING_DATA)|#{3,}|(?:Err|Fehler) ?:5[0-9]{2}"
                    + "|#[¡¿]?(?:REF|VALUE|DIV/0|NAME|NUM|NULL|SPILL|CALC|FIELD|BLOCKED|UNKNOWN|CONNECT|BUSY|ERROR|BEZUG|WERT|ZAHL"
                    + "|ÜBERLAUF|VALEUR|NOM|NOMBRE|NUL|VALOR|NOME|NÚM|NULO|RIF|VALORE|VERW|WAARDE|NAAM|GETAL|DEEL/0) ?[!?]");

    private static final Pattern SCIENTIFIC = Pattern.compile("-?[0-9](?:[.,]([0-9]++))?[Ee]\\+([0-9]{2,3})");

    /** Spreadsheets shorten a number by themselves from 12 digits on. */
    private static final int SHORTENED_EXPONENT = 11;

    private Damage() {}

    /** Whether {@link #check} would refuse the cell. */
    static boolean isIn(Row row, Header.Column column, ReadingRules rules) {
        Row.Typed typed = row.typed(column.index());
        return typed instanceof Row.Uncalculated
                || (typed instanceof Row.StoredNumber number && number.shownAsId() && isUsedAsText(column, rules))
                || cause(row, column, rules) != null;
    }

    private static @Nullable String cause(Row row, Header.Column column, ReadingRules rules) {
        return row.typed(column.index()) instanceof Row.Damaged(String typed)
                ? typed
                : causeIn(row.cell(column.index()).strip(), column.name(), rules);
    }

    static void check(Row row, Header.Column column, ReadingRules rules) {
        String text = row.cell(column.index());
        Row.Typed typed = row.typed(column.index());
        if (typed instanceof Row.Uncalculated) {
            throw uncalculated(row, column, rules);
        }
        if (typed instanceof Row.StoredNumber number && number.shownAsId() && isUsedAsText(column, rules)) {
            throw atLine(
                            row.line(),
                            ("holds %s in the column %s, but its format shows it with other letters or separators."
                                            + " Enter it as text, just as it is to be sent, or add ?asIs=true to send"
                                            + " it as %s.")
                                    .formatted(number.digits(), quoted(column.name()), quoted(text)))
                    .offering("asIs=true");
        }
        String cause = cause(row, column, rules);
        if (cause != null) {
            throw refusal(row.line(), column.name(), cause, text);
        }
    }

    /** The cause continues the sentence "The cell ...". */
    static Problem refusal(long line, String column, String cause, String text) {
        String detail =
                "has a damaged cell in the column %s: it %s. Mend the sheet, or add ?asIs=true to send it as %s."
                        .formatted(quoted(column), cause, quoted(text));
        return atLine(line, detail).offering("asIs=true");
    }

    private static boolean isUsedAsText(Header.Column column, ReadingRules rules) {
        return !rules.isNumber(column.name()) && rules.names().contains(column.name());
    }

    /** What is stored in place of the value is not the formula's result, so asIs is no way out. */
    private static Problem uncalculated(Row row, Header.Column column, ReadingRules rules) {
        boolean unused = !rules.named().isEmpty() && !rules.names().contains(column.name());
        return atLine(
                row.line(),
                ("has a formula that was never calculated in the column %s. Open the file in a spreadsheet,"
                                + " recalculate it, and save it.%s")
                        .formatted(quoted(column.name()), unused ? " If the column is not needed, delete it." : ""));
    }

    private static @Nullable String causeIn(String text, String column, ReadingRules rules) {
        if (text.length() < 3 || text.length() > 30) {
            return null;
        }
        if ((text.charAt(0) == '#' || text.indexOf(':') > 0)
                && ERROR.matcher(text).matches()) {
            return "holds the error " + text;
        }
        Matcher scientific = text.indexOf('+') > 0 ? SCIENTIFIC.matcher(text) : null;
        if (scientific != null && scientific.matches() && isShortenedId(scientific, column, rules)) {
            return "is a long number that a spreadsheet has shortened to " + text + ", losing its last digits";
        }
        return null;
    }

    /** A smaller number may be meant as it is written, unless a template sends it as text or it lacks digits. */
    private static boolean isShortenedId(Matcher scientific, String column, ReadingRules rules) {
        int decimals = scientific.group(1) == null ? 0 : scientific.group(1).length();
        int exponent = Integer.parseInt(scientific.group(2));
        return exponent >= SHORTENED_EXPONENT
                || (!rules.isNumber(column)
                        && (exponent > decimals || rules.names().contains(column)));
    }
}
