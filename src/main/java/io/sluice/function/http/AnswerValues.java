package io.sluice.function.http;

import io.sluice.common.Origin;
import io.sluice.common.Problem;
import io.sluice.function.Reply;
import io.sluice.function.template.HeaderTemplate;
import io.sluice.function.template.Placeholder;
import io.sluice.function.template.UrlTemplate;
import io.sluice.json.Json;
import io.sluice.json.JsonView;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import javax.xml.xpath.XPathExpressionException;
import org.apache.hc.core5.http.HttpHeaders;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Document;
import tools.jackson.core.JsonPointer;

/** Finds what an inquiry's {@code {answer:...}} placeholders stand for, in the stored answer to a call. */
final class AnswerValues {
    private static final Pattern POINTER = Pattern.compile("/[^\"\\\\\\p{Cntrl}]*");

    /** Names and positions only, so that no path can keep the store's writer busy for long. */
    private static final Pattern PLAIN_XPATH = Pattern.compile("/?(?:/@?[\\p{L}\\p{N}_.:-]++(?:\\[[0-9]++])?)++");

    private final Map<String, XmlPath> inXml = new HashMap<>();

    /** @throws Problem if a placeholder names something that no stored answer has */
    AnswerValues(List<Placeholder> placeholders) {
        for (Placeholder placeholder : placeholders) {
            String name = placeholder.name();
            boolean isHeader = !name.startsWith("/") && KeptHeaders.isKept(name);
            if (!POINTER.matcher(isHeader ? "/" + name : name).matches()) {
                throw placeholder.misfit("must be a path such as /id, Location, or a header such as X-Request-Id");
            } else if (PLAIN_XPATH.matcher(name).matches()) {
                try {
                    inXml.put(name, new XmlPath(name));
                } catch (XPathExpressionException _) {
                    // A JSON Pointer such as /0/1a need not be an XPath too.
                }
            }
        }
    }

    /** Whether this URL of an inquiry means "follow the answer's Location". */
    static boolean isLocation(String url) {
        return url.startsWith("{answer:") && url.equalsIgnoreCase("{answer:Location}");
    }

    /** Null unless the answer has exactly one such value, and it was stored just as the backend sent it. */
    @Nullable
    JsonView find(Reply answer, String name) {
        return intact(name.startsWith("/") ? inBody(answer, name) : KeptHeaders.find(answer, name));
    }

    /**
     * The path and query that the answer's Location leads to; null if there is none, or it is on another origin.
     *
     * @param called the URL of the call, which a relative Location starts from
     */
    static @Nullable String locationTarget(Reply answer, URI called) {
        JsonView header = intact(KeptHeaders.find(answer, HttpHeaders.LOCATION));
        // Bytes beyond ASCII have no one reading in a header, so following them could ask about something else.
        if (header == null || !HeaderTemplate.isSendable(header.text())) {
            return null;
        } else if (Objects.equals(answer.status(), 302)) {
            // Gateways answer so to send a caller to their sign-in page, which must not pass for the payment.
            return null;
        }
        try {
            String text = header.text();
            // URI.resolve would drop the last segment of the path before a bare query.
            URI url = called.resolve(new URI(text.startsWith("?") ? called.getRawPath() + text : text));
            if (text.startsWith("#")
                    || !Origin.of(url).equals(Origin.of(called))
                    || url.getRawAuthority().contains("@")) {
                return null;
            }
            return UrlTemplate.targetOf(url);
        } catch (URISyntaxException | IllegalArgumentException | Problem e) {
            return null;
        }
    }

    private @Nullable JsonView inBody(Reply answer, String path) {
        if (answer.output() == null || answer.truncated()) {
            return null;
        }
        JsonView value = JsonView.of(answer.output());
        if (value.isString()) {
            return inXml(value.text(), path);
        }
        for (JsonPointer step = JsonPointer.compile(path); !step.matches(); step = step.tail()) {
            value = value.members().get(step.getMatchingProperty());
            if (value == null || value.isAmbiguous()) {
                return null;
            }
        }
        return value;
    }

    private @Nullable JsonView inXml(String text, String path) {
        XmlPath xpath = inXml.get(path);
        Document document = xpath != null && text.stripLeading().startsWith("<") ? XmlParser.parse(text) : null;
        List<String> values = xpath == null || document == null ? null : xpath.valuesIn(document);
        return values == null || values.stream().distinct().count() != 1
                ? null
                : JsonView.of(Json.string(values.getFirst()));
    }

    private static @Nullable JsonView intact(@Nullable JsonView value) {
        if (value == null || value.isNull() || value.isContainer()) {
            return null;
        }
        String text = value.text();
        return text.isBlank() || text.contains(HeaderTemplate.HIDDEN) || text.contains("\uFFFD") ? null : value;
    }
}
