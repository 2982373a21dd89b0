package io.sluice.function.template;

import static java.util.Objects.requireNonNull;

import io.sluice.common.Problem;
import io.sluice.common.Text;
import io.sluice.json.Json;
import io.sluice.json.JsonView;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/**
 * A reference from a template to a value, such as a field of the item.
 *
 * @param setting the setting that holds the template, such as {@code function.url}
 * @param written what stands between the braces
 * @param name which of the source's values it is; empty for the whole item
 * @param numberForm null unless the value is read as a number
 */
public record Placeholder(
        String setting,
        String written,
        Source source,
        String name,
        @Nullable NumberForm numberForm) implements Template.Piece {

    static Placeholder parse(String setting, String written) {
        NumberForm numberForm = Stream.of(NumberForm.values())
                .filter(each -> written.startsWith(each.prefix))
                .findFirst()
                .orElse(null);
        String rest = numberForm == null ? written : written.substring(numberForm.prefix.length());
        if (rest.equals("item")) {
            return new Placeholder(setting, written, Source.ITEM, "", numberForm);
        }
        Source source = Stream.of(Source.values())
                .filter(each -> rest.startsWith(each.prefix()))
                .findFirst()
                .orElse(Source.ITEM);
        String name = rest.startsWith(source.prefix())
                ? rest.substring(source.prefix().length())
                : rest;
        if (name.isEmpty()) {
            throw Problem.badRequest("%s has the placeholder {%s}, which names no field.".formatted(setting, written));
        } else if (numberForm != null
                && source != Source.ITEM
                && source != Source.ANSWER
                && !rest.equals("request:timestamp")) {
            // The refusal of a value that is no number quotes it, and these values can hold a secret.
            throw Problem.badRequest(
                    "%s has {%s}, but that value cannot be read as a number.".formatted(setting, written));
        }
        return new Placeholder(setting, written, source, name, numberForm);
    }

    /** What shows in its place while its source is not known. */
    String standIn() {
        return source == Source.SECRET ? HeaderTemplate.HIDDEN : "{" + written + "}";
    }

    /** The value as JSON, so that a number stays a number. */
    String json(Values values) {
        JsonView value = find(values);
        return numberForm == null ? value.json() : numberForm.write(value, this);
    }

    /** The value as part of a longer text. */
    String text(Values values) {
        if (numberForm != null) {
            return numberForm.write(find(values), this);
        } else if (source == Source.SECRET || source == Source.REQUEST) {
            return givenText(values);
        }
        JsonView value = find(values);
        if (value.isNull()) {
            throw misfit("is null");
        }
        if (value.isContainer() && !name.isEmpty()) {
            throw misfit("is an object or array, where text or a number is needed");
        }
        String text = value.text();
        if (!Text.isUnicode(text)) {
            throw misfit("has half of a surrogate pair, which is not Unicode text");
        }
        return text;
    }

    public Problem misfit(String cause) {
        String subject = switch (source) {
            case ITEM -> name.isEmpty() ? "the item" : "the field \"" + name + "\"";
            case SECRET -> "sluice.secrets." + name;
            case REQUEST -> "the request's " + name;
            case ANSWER -> "that value of the call's answer";
        };
        return Problem.badRequest("%s uses {%s}, but %s %s.".formatted(setting, written, subject, cause));
    }

    private String givenText(Values values) {
        return requireNonNull(source == Source.SECRET ? values.secrets() : values.request())
                .apply(name);
    }

    private JsonView find(Values values) {
        JsonView value;
        try {
            value = switch (source) {
                case ITEM -> inItem(requireNonNull(values.item()));
                case ANSWER -> requireNonNull(values.answer()).apply(name);
                case SECRET, REQUEST -> JsonView.of(Json.string(givenText(values)));
            };
        } catch (JacksonException e) {
            throw misfit("cannot be read: " + Text.line(e.getOriginalMessage(), 100));
        }
        if (value == null) {
            throw misfit("is missing");
        }
        if (value.isAmbiguous()) {
            throw misfit("is ambiguous, as the item repeats a key");
        }
        return value;
    }

    private JsonView inItem(JsonView item) {
        JsonView value = name.isEmpty() ? item : item.find(name);
        if (value == null) {
            throw misfit(
                    item.isObject()
                            ? "is missing; the item has "
                                    + Text.line(item.members().keySet().toString(), 200)
                            : "is missing; the item is not an object, and {item} stands for all of it");
        }
        return value;
    }
}
