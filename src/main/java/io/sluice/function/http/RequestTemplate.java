package io.sluice.function.http;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.sluice.common.Problem;
import io.sluice.function.run.FunctionFields;
import io.sluice.function.template.BasicAuthTemplate;
import io.sluice.function.template.BodyType;
import io.sluice.function.template.HeaderTemplate;
import io.sluice.function.template.Template;
import io.sluice.function.template.UrlTemplate;
import io.sluice.json.Json;
import java.util.HashSet;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hc.core5.http.HttpHeaders;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * One of the HTTP requests that a function makes. {@link RequestTemplates} reads them, and {@link FilledRequest} fills
 * them in.
 *
 * @param accept the Accept header, unless {@code headers} has one
 */
public record RequestTemplate(
        Purpose purpose,
        String method,
        UrlTemplate url,
        List<HeaderTemplate> headers,
        @Nullable Body body,
        String accept,
        @Nullable BasicAuthTemplate basicAuth,
        @Nullable Signing signing) {

    enum Purpose {
        CALL,
        INQUIRY,
        PROBE
    }

    /** @param template null if the item is sent as it is */
    record Body(BodyType type, @Nullable Template template) {}

    /**
     * A request as a dry run shows it.
     *
     * @param body JSON as it is, and any other format as a string
     * @param confirm the inquiry about the call, if the function has one
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Preview(
            String method,
            String url,
            @Nullable Json body,
            @Nullable Preview confirm) {}

    Stream<Template> templates() {
        return Stream.of(
                        Stream.of(url.target()),
                        headers.stream().map(HeaderTemplate::value),
                        Stream.ofNullable(body == null ? null : body.template()),
                        Stream.ofNullable(basicAuth).flatMap(BasicAuthTemplate::templates),
                        Stream.ofNullable(signing).map(Signing::text))
                .flatMap(Function.identity());
    }

    /** The same request to a path and query that are already encoded. */
    RequestTemplate at(String target) {
        return new RequestTemplate(purpose, method, url.at(target), headers, body, accept, basicAuth, signing);
    }

    boolean expectsBody() {
        return expectsBody(method);
    }

    static boolean expectsBody(String method) {
        return !method.equals("GET") && !method.equals("DELETE");
    }

    /** This is checked only when a function is supplied, so that one which an earlier release stored still runs. */
    void requireFittingContentType() {
        for (HeaderTemplate header : headers) {
            if (body != null && header.is(HttpHeaders.CONTENT_TYPE)) {
                body.type().requireFits(header);
            }
        }
    }

    /** Inquiries and probes are sent freely, so one that is the call itself would pay again each time. */
    void requireUnlike(RequestTemplate call) {
        if (shape().equals(call.shape())) {
            throw repeatsTheCall();
        }
    }

    /** Templates that are written differently can still give the same request for an item. */
    void requireUnlike(RequestTemplate call, Json item) {
        if (meaning(item).equals(call.meaning(item))) {
            throw repeatsTheCall();
        }
    }

    /** The URL and the body, without the order of the body's fields. */
    private List<Object> meaning(Json item) {
        Preview filled = FilledRequest.unsent(this, item).preview(null);
        JsonNode content = JsonMapper.shared()
                .readTree(requireNonNullElse(filled.body(), Json.NULL).bytes());
        return List.of(
                filled.url(),
                content.isString() ? new HashSet<>(List.of(content.stringValue().split("&"))) : content);
    }

    private Problem repeatsTheCall() {
        return FunctionFields.wrong(
                purpose == Purpose.PROBE ? "probeUrl" : "confirm.url",
                "would repeat the call itself. Name a request that changes nothing");
    }

    private List<String> shape() {
        Template content = body == null ? null : body.template();
        String sent = content != null ? content.outline() : body != null ? "\"{item}\"" : "";
        return List.of(method, url.target().outline(), sent);
    }
}
