package io.sluice.function.template;

import io.sluice.common.Problem;
import io.sluice.function.template.Template.Literal;
import io.sluice.function.template.Template.Piece;
import io.sluice.function.template.Template.Secret;
import io.sluice.json.JsonView;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One of a function's headers. Its value may be a credential, so no error message quotes it. */
public record HeaderTemplate(String name, String field, Template value) {
    /** What answers show in place of a header's value, or of any other secret. */
    public static final String HIDDEN = "[hidden]";

    private static final Pattern NAME = Pattern.compile("[-!#$%&'*+.^_`|~0-9A-Za-z]+");
    private static final Pattern PLACEHOLDER = Pattern.compile("[^\"=;,]*");
    private static final Set<String> RESERVED = Set.of(
            "host",
            "content-length",
            "transfer-encoding",
            "accept-encoding",
            "connection",
            "keep-alive",
            "upgrade",
            "expect",
            "te",
            "trailer",
            "sluice-batch",
            "sluice-index",
            "sluice-attempt",
            "sluice-fence");
    private static final Set<String> NO_CREDENTIAL =
            Set.of("content-type", "accept", "accept-language", "user-agent", "idempotency-key");

    /** Shorter text turns up in answers by chance, so hiding it would spoil them. */
    private static final int SHORTEST_CREDENTIAL = 8;

    public static HeaderTemplate parse(String name, String value) {
        String field = "function.headers." + name;
        if (!NAME.matcher(name).matches()) {
            throw Problem.badRequest(
                    "function.headers has a name that is not valid in HTTP. Use letters, digits and -.");
        }
        if (RESERVED.contains(name.toLowerCase(Locale.ROOT))) {
            throw Problem.badRequest(field + " is under Sluice's own control. Remove it.");
        }
        if (value.equals(HIDDEN)) {
            throw Problem.badRequest(field + " is the mark that answers show in place of the value. Send the value.");
        }
        if (!isSendable(value.strip())) {
            throw Problem.badRequest(field + " must be printable ASCII.");
        }
        Template template = Template.parseWithSecrets(field, value.strip());
        for (Piece piece : template.pieces()) {
            // JSON in a header would be taken for a placeholder, and later error messages would quote it.
            if (piece instanceof Placeholder placeholder
                    && !PLACEHOLDER.matcher(placeholder.source()).matches()) {
                throw Problem.badRequest(field + " has braces that name no field. Write {(} and {)} for literal ones.");
            }
        }
        return new HeaderTemplate(name, field, template);
    }

    /** Only printable ASCII survives in a header, and receivers drop the spaces around a value. */
    public static boolean isSendable(String value) {
        for (int i = 0; i < value.length(); i++) {
            char c = value.charAt(i);
            if (c < ' ' || c > '~') {
                return false;
            }
        }
        return !value.startsWith(" ") && !value.endsWith(" ");
    }

    public String render(JsonView item, UnaryOperator<String> secrets) {
        String text = value.render(item, secrets);
        if (isSendable(text)) {
            return text;
        }
        Placeholder culprit = pieces(Placeholder.class)
                .filter(placeholder -> !isSendable(placeholder.text(item)))
                .findFirst()
                .or(() -> pieces(Placeholder.class)
                        .filter(placeholder -> placeholder.text(item).isEmpty())
                        .findFirst())
                .orElseThrow();
        throw culprit.misfit("cannot go in a header, which takes only printable ASCII with no space at either end."
                + " Send it in the body or the URL");
    }

    public Stream<String> secretNames() {
        return pieces(Secret.class).map(Secret::name);
    }

    /** The fixed text that may be a credential: whole, and word by word, as in "Bearer abc" or "session=abc". */
    public Stream<String> fixedCredentials() {
        if (NO_CREDENTIAL.contains(name.toLowerCase(Locale.ROOT))) {
            return Stream.empty();
        }
        return pieces(Literal.class)
                .map(literal -> literal.text().strip())
                .flatMap(text -> Stream.concat(Stream.of(text), Stream.of(text.split("[ ;,]|=(?=[^=])"))))
                .filter(text -> text.length() >= SHORTEST_CREDENTIAL);
    }

    private <T extends Piece> Stream<T> pieces(Class<T> kind) {
        return value.pieces().stream().filter(kind::isInstance).map(kind::cast);
    }
}
