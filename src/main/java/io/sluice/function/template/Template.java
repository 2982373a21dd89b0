package io.sluice.function.template;

import io.sluice.common.Problem;
import io.sluice.function.Field;
import io.sluice.json.Json;
import io.sluice.json.JsonView;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Text with placeholders that an item fills. A literal brace is written <code>{(}</code> or <code>{)}</code>. Doubled
 * braces are refused rather than taken for an escape, which would send a habitual <code>{{name}}</code> unfilled.
 */
public record Template(List<Piece> pieces) {
    private static final Pattern TOKEN = Pattern.compile("\\{([^{}]*+)}|[^{}]++");

    sealed interface Piece permits Literal, Placeholder, Escaped, JsonValue {}

    record Literal(String text) implements Piece {}

    /** A value as a URL, a header or a body needs it to be written. */
    record Escaped(Placeholder placeholder, Escaping escaping) implements Piece {}

    /** A whole value in a JSON body, which keeps its own type. */
    record JsonValue(Placeholder placeholder) implements Piece {}

    interface Escaping {
        /** Writes the text so that it stays data, or throws the placeholder's misfit if it cannot. */
        String escape(String text, Placeholder placeholder);
    }

    /**
     * Reads a template that can use the item alone.
     *
     * @param setting where it comes from, such as {@code function.url}, which every refusal names
     * @throws Problem if it is malformed or names anything else, such as a secret
     */
    public static Template parse(String setting, String text) {
        return parse(setting, text, Scope.ITEM);
    }

    public static Template parse(String setting, String text, Scope scope) {
        List<Piece> pieces = new ArrayList<>();
        Matcher token = TOKEN.matcher(text);
        for (int at = 0; at < text.length(); at = token.end()) {
            if (!token.region(at, text.length()).lookingAt()) {
                throw Problem.badRequest(setting + " has an unmatched brace at character " + (at + 1)
                        + ". Write {name} for a field, and {(} or {)} for a literal brace.");
            }
            pieces.add(token.group(1) == null ? new Literal(token.group()) : inBraces(setting, token.group(1)));
        }
        Template template = new Template(pieces);
        template.placeholders().forEach(scope::admit);
        return template;
    }

    public static Template fixed(String text) {
        return new Template(List.of(new Literal(text)));
    }

    private static Piece inBraces(String setting, String written) {
        return switch (written) {
            case "(" -> new Literal("{");
            case ")" -> new Literal("}");
            default -> Placeholder.parse(setting, written);
        };
    }

    /** This template with its fixed text rewritten now, and its values escaped whenever it is filled. */
    Template escaped(UnaryOperator<String> fixedText, Escaping values) {
        return new Template(pieces.stream()
                .map(piece -> switch (piece) {
                    case Literal literal -> new Literal(fixedText.apply(literal.text()));
                    case Placeholder placeholder -> new Escaped(placeholder, values);
                    default -> piece;
                })
                .toList());
    }

    /**
     * The text for one item.
     *
     * @throws Problem if the item does not fit, naming the field and the cause
     */
    public String render(Json item) {
        return render(JsonView.of(item));
    }

    public String render(JsonView item) {
        return render(Values.ofItem(item));
    }

    public String render(Values values) {
        if (pieces.size() == 1) {
            return fill(pieces.getFirst(), values);
        }
        StringBuilder text = new StringBuilder(64);
        for (Piece piece : pieces) {
            text.append(fill(piece, values));
        }
        return text.toString();
    }

    private static String fill(Piece piece, Values values) {
        return switch (piece) {
            case Literal(String text) -> text;
            case Placeholder value -> values.has(value.source()) ? value.text(values) : value.standIn();
            case Escaped(Placeholder value, Escaping escaping) ->
                values.has(value.source()) ? escaping.escape(value.text(values), value) : value.standIn();
            case JsonValue(Placeholder value) ->
                values.has(value.source())
                        ? value.json(values)
                        : Json.string(value.standIn()).toString();
        };
    }

    /** The text with no value known, which is the same for two templates that send the same. */
    public String outline() {
        return render(new Values(null, null, null, null));
    }

    /** The fixed text, with the given text in place of every placeholder. */
    public String sample(String value) {
        StringBuilder text = new StringBuilder();
        pieces.forEach(piece -> text.append(piece instanceof Literal literal ? literal.text() : value));
        return text.toString();
    }

    Stream<String> fixedTexts() {
        return pieces.stream()
                .flatMap(piece -> piece instanceof Literal(String text) ? Stream.of(text) : Stream.empty());
    }

    public Stream<Placeholder> placeholders() {
        return pieces.stream().flatMap(piece -> switch (piece) {
            case Literal _ -> Stream.empty();
            case Placeholder placeholder -> Stream.of(placeholder);
            case Escaped escaped -> Stream.of(escaped.placeholder());
            case JsonValue value -> Stream.of(value.placeholder());
        });
    }

    public Stream<Placeholder> placeholders(Source source) {
        return placeholders().filter(placeholder -> placeholder.source() == source);
    }

    public boolean uses(Source source) {
        return placeholders(source).findAny().isPresent();
    }

    public boolean readsItem() {
        return uses(Source.ITEM);
    }

    /** The values that it takes from the item, each as JSON. */
    public Stream<String> valuesOf(JsonView item) {
        return placeholders(Source.ITEM).map(placeholder -> placeholder.json(Values.ofItem(item)));
    }

    public List<Field> fields() {
        return placeholders(Source.ITEM)
                .filter(placeholder -> !placeholder.name().isEmpty())
                .map(placeholder -> new Field(placeholder.name(), placeholder.numberForm() != null))
                .toList();
    }
}
