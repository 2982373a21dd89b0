package io.sluice.function.template;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.common.Origin;
import io.sluice.common.Problem;
import io.sluice.function.template.Template.Literal;
import io.sluice.function.template.Template.Part;
import io.sluice.json.JsonView;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.web.util.UriUtils;

/** A URL with a fixed origin. In its path and query, each of an item's values stays one piece of data. */
public final class UrlTemplate {
    private static final String FIELD = "function.url";
    private static final Pattern BASE = Pattern.compile("(?i)https?://[^/?#]*");
    private static final Pattern TO_ENCODE = Pattern.compile("[{}|\\P{ASCII}]+");

    private final URI base;
    private final Origin origin;
    private final List<Function<JsonView, String>> pieces = new ArrayList<>();

    public UrlTemplate(String url) {
        Matcher start = BASE.matcher(url);
        if (!start.lookingAt() || start.group().contains("{")) {
            throw Problem.badRequest(FIELD + " must begin with http:// or https:// and a fixed host and port;"
                    + " placeholders belong in the path or the query.");
        }
        if (start.group().contains("@")) {
            throw Problem.badRequest(
                    FIELD + " must not hold a user or password. Send them in an Authorization header instead.");
        }
        base = parse(start.group());
        origin = Origin.of(FIELD, base);

        String rest = url.substring(start.end());
        StringBuilder sample = new StringBuilder();
        for (Part part :
                Template.parse(FIELD, rest.startsWith("/") ? rest : "/" + rest).parts()) {
            if (part instanceof Literal literal) {
                String text = TO_ENCODE.matcher(literal.text()).replaceAll(match -> encode(match.group()));
                pieces.add(_ -> text);
                sample.append(text);
            } else if (part instanceof Placeholder placeholder) {
                boolean inPath = sample.indexOf("?") < 0;
                pieces.add(item -> inPath ? segment(placeholder, item) : encode(placeholder.text(item)));
                // Not a hex digit, so that a value can never complete a percent escape.
                sample.append('x');
            }
        }
        if (parse(base + sample.toString()).getRawFragment() != null) {
            throw Problem.badRequest(FIELD + " has a #fragment, which is never sent. Remove it, or write %23.");
        }
    }

    /** The scheme, host and port as they were written. */
    public URI base() {
        return base;
    }

    public Origin origin() {
        return origin;
    }

    /** The path and query for one item. */
    public String target(JsonView item) {
        if (pieces.size() == 1) {
            return pieces.getFirst().apply(item);
        }
        StringBuilder target = new StringBuilder();
        for (Function<JsonView, String> piece : pieces) {
            target.append(piece.apply(item));
        }
        return target.toString();
    }

    private static String segment(Placeholder placeholder, JsonView item) {
        String text = placeholder.text(item);
        if (text.isEmpty() || text.equals(".") || text.equals("..")) {
            throw placeholder.misfit("is \"" + text + "\", which would make it another path");
        }
        return encode(text);
    }

    private static String encode(String text) {
        return UriUtils.encode(text, UTF_8);
    }

    private static URI parse(String url) {
        try {
            return new URI(url);
        } catch (URISyntaxException e) {
            throw Problem.badRequest(
                    FIELD + " is not a valid URL: " + e.getReason() + ". Percent-encode characters such as spaces.");
        }
    }
}
