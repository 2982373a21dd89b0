package io.sluice.function.template;

import io.sluice.common.Problem;
import io.sluice.common.Text;
import io.sluice.function.Field;
import io.sluice.json.JsonView;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/**
 * A reference from a template to an item, or to one of its fields.
 *
 * @param setting the setting that holds the template, such as {@code function.url}
 * @param source what stands between the braces
 * @param path the item's field; null for the whole item
 * @param number whether text is to be read as a number
 */
record Placeholder(String setting, String source, @Nullable String path, boolean number) implements Template.Piece {
    private static final Pattern NUMBER = Pattern.compile("-?(?:0|[1-9][0-9]*)(?:\\.[0-9]+)?(?:[eE][-+]?[0-9]+)?");

    static Placeholder parse(String setting, String source) {
        boolean number = source.startsWith("number:");
        String name = number ? source.substring("number:".length()) : source;
        String path = name.startsWith("field:") ? name.substring("field:".length()) : name;
        if (path.isEmpty()) {
            throw Problem.badRequest("%s has the placeholder {%s}, which names no field.".formatted(setting, source));
        }
        return new Placeholder(setting, source, name.equals("item") ? null : path, number);
    }

    List<Field> fields() {
        return path == null ? List.of() : List.of(new Field(path, number));
    }

    /** The value as JSON, so that a number stays a number. */
    String json(JsonView item) {
        JsonView value = find(item);
        return number ? digits(value) : value.json();
    }

    /** The value as part of a longer text. */
    String text(JsonView item) {
        JsonView value = find(item);
        if (number) {
            return digits(value);
        }
        if (value.isNull()) {
            throw misfit("is null");
        }
        if (value.isContainer() && path != null) {
            throw misfit("is an object or array, where text or a number is needed");
        }
        String text = value.text();
        if (!Text.isUnicode(text)) {
            throw misfit("has half of a surrogate pair, which is not Unicode text");
        }
        return text;
    }

    Problem misfit(String cause) {
        String subject = path == null ? "the item" : "the field \"" + path + "\"";
        return Problem.badRequest("%s uses {%s}, but %s %s.".formatted(setting, source, subject, cause));
    }

    private JsonView find(JsonView item) {
        JsonView value;
        try {
            value = path == null ? item : item.find(path);
        } catch (JacksonException e) {
            throw misfit("cannot be read: " + Text.line(e.getOriginalMessage(), 100));
        }
        if (value == null) {
            throw misfit(
                    item.isObject()
                            ? "is missing; the item has "
                                    + Text.line(item.members().keySet().toString(), 200)
                            : "is missing; the item is not an object, and {item} stands for all of it");
        }
        if (value.isAmbiguous()) {
            throw misfit("is ambiguous, as the item repeats a key");
        }
        return value;
    }

    private String digits(JsonView value) {
        String text = value.text();
        if (!value.isNumber() && !NUMBER.matcher(text).matches()) {
            throw misfit("is " + Text.line(value.json(), 40) + ", which is not a number. Write it like -1234.50:"
                    + " with a decimal point, and no comma, space, plus sign or leading zero");
        }
        return text;
    }
}
