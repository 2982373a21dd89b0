package io.sluice.function.template;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.common.EnumNames;
import io.sluice.common.Problem;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.hc.core5.http.ContentType;
import tools.jackson.databind.JsonNode;

/** The formats of a request's body. Each is sent in UTF-8. */
public enum BodyType {
    JSON("application/json"),
    FORM("application/x-www-form-urlencoded"),
    XML("application/xml; charset=utf-8"),
    TEXT("text/plain; charset=utf-8");

    private static final Pattern LINE_END = Pattern.compile("\\R");

    public final String contentType;

    BodyType(String contentType) {
        this.contentType = contentType;
    }

    public Template parse(String setting, JsonNode body, Scope scope) {
        return switch (this) {
            case JSON -> JsonBodyTemplate.parse(setting, body, scope);
            case FORM -> FormBodyTemplate.parse(setting, body, scope);
            case XML -> XmlBodyTemplate.parse(setting, string(setting, body), scope);
            case TEXT -> keepingLines(Template.parse(setting, string(setting, body), scope));
        };
    }

    /** Refuses a Content-Type under which the backend would misread the body, or take a value for more than data. */
    public void requireFits(HeaderTemplate header) {
        ContentType given = ContentType.parseLenient(header.value().sample("x"));
        if (given == null || named(given.getMimeType().toLowerCase(Locale.ROOT)) != this) {
            throw Problem.badRequest(header.setting() + " contradicts the bodyType, which is " + EnumNames.of(this)
                    + ". Set bodyType to the format that the backend reads: " + EnumNames.all(BodyType.class) + ".");
        }
        Charset charset = given.getCharset();
        if (given.getParameter("charset") != null && !UTF_8.equals(charset)) {
            throw Problem.badRequest(
                    header.setting() + " names a charset other than UTF-8, in which the body is sent.");
        }
    }

    private static BodyType named(String mediaType) {
        if (mediaType.endsWith("/xml") || mediaType.endsWith("+xml")) {
            return XML;
        }
        return mediaType.contains("json") ? JSON : mediaType.equals(FORM.contentType) ? FORM : TEXT;
    }

    private String string(String setting, JsonNode body) {
        if (!body.isString()) {
            throw Problem.badRequest(
                    setting + " must be one string, since the bodyType is " + EnumNames.of(this) + ".");
        }
        return body.stringValue();
    }

    /** Text has no escapes, so a value with a line end could add a record, unless that value is the whole body. */
    private static Template keepingLines(Template text) {
        return text.pieces().size() == 1
                ? text
                : text.escaped(UnaryOperator.identity(), (value, placeholder) -> {
                    if (LINE_END.matcher(value).find()) {
                        throw placeholder.misfit("has a line end, which would add a line to the body");
                    }
                    return value;
                });
    }
}
