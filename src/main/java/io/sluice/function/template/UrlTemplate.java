package io.sluice.function.template;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.common.Origin;
import io.sluice.common.Problem;
import io.sluice.function.template.Template.Escaped;
import io.sluice.function.template.Template.Literal;
import io.sluice.function.template.Template.Piece;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.web.util.UriUtils;

/**
 * A URL with a fixed origin. An item's values are percent-encoded, so none can add a path segment or a parameter.
 *
 * @param base the scheme, host and port as they were written
 * @param target the path and query
 */
public record UrlTemplate(URI base, Origin origin, Template target) {
    private static final Pattern BASE = Pattern.compile("(?i)https?://[^/?#]*");
    private static final Pattern TO_ENCODE = Pattern.compile("[{}|\\P{ASCII}]+");

    public static UrlTemplate parse(String setting, String url, Scope scope) {
        Matcher start = BASE.matcher(url);
        if (!start.lookingAt() || start.group().contains("{")) {
            throw Problem.badRequest(setting + " must begin with http:// or https:// and a fixed host and port;"
                    + " placeholders belong in the path or the query.");
        }
        if (start.group().contains("@")) {
            throw Problem.badRequest(setting
                    + " must not hold a user or password. Send them in basicAuth or an Authorization header instead.");
        }
        URI base = uri(setting, start.group());
        Origin origin = Origin.of(setting, base);

        String path = url.substring(start.end());
        List<Piece> target = new ArrayList<>();
        StringBuilder sample = new StringBuilder();
        for (Piece piece : Template.parse(setting, path.startsWith("/") ? path : "/" + path, scope)
                .pieces()) {
            if (piece instanceof Literal literal) {
                String text = TO_ENCODE.matcher(literal.text()).replaceAll(match -> encode(match.group()));
                target.add(new Literal(text));
                sample.append(text);
            } else if (piece instanceof Placeholder placeholder) {
                boolean inPath = sample.indexOf("?") < 0;
                target.add(new Escaped(placeholder, inPath ? UrlTemplate::segment : (text, _) -> encode(text)));
                // Not a hex digit, so that a template such as "%4{id}" fails the check below.
                sample.append('x');
            }
        }
        if (uri(setting, base + sample.toString()).getRawFragment() != null) {
            throw Problem.badRequest(setting + " has a #fragment, which is never sent. Remove it, or write %23.");
        }
        return new UrlTemplate(base, origin, new Template(target));
    }

    /** A URL on the same origin, whose path and query are fixed and already encoded. */
    public UrlTemplate at(String fixedTarget) {
        return new UrlTemplate(base, origin, Template.fixed(fixedTarget));
    }

    private static String segment(String text, Placeholder placeholder) {
        if (text.isEmpty() || text.equals(".") || text.equals("..")) {
            throw placeholder.misfit("is \"" + text + "\", which would make it another path");
        }
        return encode(text);
    }

    private static String encode(String text) {
        return UriUtils.encode(text, UTF_8);
    }

    private static URI uri(String setting, String url) {
        try {
            return new URI(url);
        } catch (URISyntaxException e) {
            throw Problem.badRequest(
                    setting + " is not a valid URL: " + e.getReason() + ". Percent-encode characters such as spaces.");
        }
    }

    /** The path and query of a URL, as a request's first line has them. */
    public static String targetOf(URI url) {
        String path = url.getRawPath().isEmpty() ? "/" : url.getRawPath();
        return url.getRawQuery() == null ? path : path + "?" + url.getRawQuery();
    }
}
