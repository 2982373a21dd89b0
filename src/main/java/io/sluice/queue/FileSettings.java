package io.sluice.queue;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.sluice.common.Problem;
import io.sluice.common.Require;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** How files are read: a pool's defaults, or what one upload says. Null leaves a matter to the file itself. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record FileSettings(
        @Nullable String delimiter,
        @Nullable String charset,
        @Nullable String decimal,
        @Nullable String sheet,
        @Nullable Boolean totalsRow) {

    public static final FileSettings NONE = new FileSettings(null, null, null, null, null);

    public FileSettings {
        if (delimiter != null) {
            parseDelimiter(delimiter);
        }
        if (charset != null) {
            parseCharset(charset);
        }
        if (decimal != null && !decimal.equals(".") && !decimal.equals(",")) {
            throw Problem.badRequest("decimal must be a point or a comma: the mark before the cents.");
        }
        Require.label("sheet", sheet, 200);
    }

    public static char parseDelimiter(String given) {
        String text = given.equals("tab") || given.equals("\\t") ? "\t" : given;
        if (text.length() != 1 || "\"\r\n".contains(text) || Character.isLetterOrDigit(text.charAt(0))) {
            throw Problem.badRequest("delimiter must be tab, or one sign such as a comma, a semicolon or a bar.");
        }
        return text.charAt(0);
    }

    public static Charset parseCharset(String given) {
        try {
            return Charset.forName(given);
        } catch (IllegalArgumentException e) {
            throw Problem.badRequest("charset must be a known one, such as utf-8 or windows-1252.");
        }
    }
}
