package io.sluice.function.template;

import io.sluice.common.Problem;
import io.sluice.function.Field;
import io.sluice.json.Json;
import io.sluice.json.JsonView;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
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

    sealed interface Piece permits Literal, Secret, Placeholder, Encoded {}

    record Literal(String text) implements Piece {}

    record Secret(String name) implements Piece {}

    /** An item's value as a URL or a body needs it to be written. */
    record Encoded(Function<JsonView, String> text, List<Field> fields) implements Piece {}

    /**
     * Reads a template.
     *
     * @param field the setting that it comes from, which every refusal names
     * @throws Problem if it is malformed or names a secret
     */
    public static Template parse(String field, String text) {
        Template template = parseWithSecrets(field, text);
        if (template.pieces.stream().anyMatch(Secret.class::isInstance)) {
            throw Problem.badRequest(field + " cannot use {secret:...}, which is for a function's headers only.");
        }
        return template;
    }

    static Template parseWithSecrets(String field, String text) {
        List<Piece> pieces = new ArrayList<>();
        Matcher token = TOKEN.matcher(text);
        for (int at = 0; at < text.length(); at = token.end()) {
            if (!token.region(at, text.length()).lookingAt()) {
                throw Problem.badRequest(field + " has an unmatched brace at character " + (at + 1)
                        + ". Write {name} for a field, and {(} or {)} for a literal brace.");
            }
            pieces.add(token.group(1) == null ? new Literal(token.group()) : inBraces(field, token.group(1)));
        }
        return new Template(pieces);
    }

    private static Piece inBraces(String field, String source) {
        return switch (source) {
            case "(" -> new Literal("{");
            case ")" -> new Literal("}");
            case String secret when secret.startsWith("secret:") -> new Secret(secret.substring("secret:".length()));
            default -> Placeholder.parse(field, source);
        };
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
        return render(item, UnaryOperator.identity());
    }

    String render(JsonView item, UnaryOperator<String> secrets) {
        if (pieces.size() == 1) {
            return fill(pieces.getFirst(), item, secrets);
        }
        StringBuilder text = new StringBuilder();
        for (Piece piece : pieces) {
            text.append(fill(piece, item, secrets));
        }
        return text.toString();
    }

    private static String fill(Piece piece, JsonView item, UnaryOperator<String> secrets) {
        return switch (piece) {
            case Literal literal -> literal.text();
            case Secret secret -> secrets.apply(secret.name());
            case Placeholder placeholder -> placeholder.text(item);
            case Encoded encoded -> encoded.text().apply(item);
        };
    }

    public boolean readsItem() {
        return pieces.stream().anyMatch(piece -> piece instanceof Placeholder || piece instanceof Encoded);
    }

    public List<Field> fields() {
        return pieces.stream()
                .flatMap(piece -> switch (piece) {
                    case Placeholder placeholder -> placeholder.fields().stream();
                    case Encoded encoded -> encoded.fields().stream();
                    case Literal _, Secret _ -> Stream.<Field>empty();
                })
                .toList();
    }
}
