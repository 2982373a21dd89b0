package io.sluice.function.template;

import io.sluice.common.Problem;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One of a function's headers. Its value may be a credential, so no error message quotes it. */
public record HeaderTemplate(String name, String setting, Template value) {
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
            Set.of("content-type", "accept", "accept-language", "user-agent", "idempotency-key", "soapaction");

    /** Shorter text turns up in answers by chance, so hiding it would spoil them. */
    private static final int SHORTEST_CREDENTIAL = 8;

    private static final String NOT_SENDABLE = "cannot go in a header, which takes only printable ASCII with no space"
            + " at either end. Send it in the body or the URL";

    /** Reads one header of the setting {@code headers}, such as {@code function.headers}. */
    public static HeaderTemplate parse(String headers, String name, String value) {
        String setting = headers + "." + name;
        if (!NAME.matcher(name).matches()) {
            throw Problem.badRequest(headers + " has a name that is not valid in HTTP. Use letters, digits and -.");
        }
        if (RESERVED.contains(name.toLowerCase(Locale.ROOT))) {
            throw Problem.badRequest(setting + " is under Sluice's own control. Remove it.");
        }
        if (!isSendable(value.strip())) {
            throw Problem.badRequest(setting + " must be printable ASCII.");
        }
        Template template = parseCredential(setting, value.strip(), Scope.HEADER);
        return new HeaderTemplate(name, setting, template.escaped(UnaryOperator.identity(), (text, placeholder) -> {
            if (!isPrintable(text)) {
                throw placeholder.misfit(NOT_SENDABLE);
            }
            return text;
        }));
    }

    /** Reads a template that answers show as hidden. */
    static Template parseCredential(String setting, String text, Scope scope) {
        if (text.equals(HIDDEN)) {
            throw Problem.badRequest(setting + " is the mark that answers show in place of the value. Send the value.");
        }
        Template template = Template.parse(setting, text, scope);
        // JSON would be taken for a placeholder, and later error messages would quote it.
        if (!template.placeholders().map(Placeholder::written).allMatch(PLACEHOLDER.asMatchPredicate())) {
            throw Problem.badRequest(setting + " has braces that name no field. Write {(} and {)} for literal ones.");
        }
        return template;
    }

    /** Only printable ASCII survives in a header, and receivers drop the spaces around a value. */
    public static boolean isSendable(String value) {
        return isPrintable(value) && !value.startsWith(" ") && !value.endsWith(" ");
    }

    private static boolean isPrintable(String value) {
        for (int i = 0; i < value.length(); i++) {
            char c = value.charAt(i);
            if (c < ' ' || c > '~') {
                return false;
            }
        }
        return true;
    }

    public boolean is(String otherName) {
        return name.equalsIgnoreCase(otherName);
    }

    /** Backends spell this header in many ways, such as X-Idempotency-Key and Idempotence-Key. */
    public boolean isIdempotencyKey() {
        return name.toLowerCase(Locale.ROOT).contains("idempoten");
    }

    public boolean usesSignature() {
        return value.placeholders(Source.REQUEST).anyMatch(part -> part.name().equals("signature"));
    }

    public String render(Values values) {
        String text = value.render(values);
        if (text.startsWith(" ") || text.endsWith(" ")) {
            // The fixed text was stripped, so the placeholder at that end is to blame.
            List<Placeholder> placeholders = value.placeholders().toList();
            throw (text.startsWith(" ") ? placeholders.getFirst() : placeholders.getLast()).misfit(NOT_SENDABLE);
        }
        return text;
    }

    public Stream<String> fixedCredentials() {
        return NO_CREDENTIAL.contains(name.toLowerCase(Locale.ROOT)) ? Stream.empty() : fixedCredentials(value);
    }

    /** The fixed text that may be a credential: whole, and word by word, as in "Bearer abc" or "session=abc". */
    static Stream<String> fixedCredentials(Template template) {
        return template.fixedTexts()
                .map(String::strip)
                .flatMap(text -> Stream.concat(Stream.of(text), Stream.of(text.split("[ ;,]|=(?=[^=])"))))
                .filter(text -> text.length() >= SHORTEST_CREDENTIAL);
    }
}
