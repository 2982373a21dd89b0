package io.sluice.function.http;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.sluice.function.Call;
import io.sluice.function.Field;
import io.sluice.function.run.FunctionFields;
import io.sluice.function.template.HeaderTemplate;
import io.sluice.function.template.JsonBodyTemplate;
import io.sluice.function.template.Template;
import io.sluice.function.template.UrlTemplate;
import io.sluice.json.Json;
import io.sluice.json.JsonView;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The HTTP request that a function makes of each item.
 *
 * @param body null if the function sends the item as it is, or no body
 * @param readsItem whether any template has a placeholder; if none has, items need not be parsed
 */
public record RequestTemplate(
        String method,
        UrlTemplate url,
        List<HeaderTemplate> headers,
        @Nullable Template body,
        boolean sendsItem,
        boolean readsItem) {
    private static final List<String> METHODS = List.of("GET", "POST", "PUT", "PATCH", "DELETE");
    private static final int MAX_HEADER_BYTES = 16 * 1024;

    public record Preview(
            String method,
            String url,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Json body) {}

    static RequestTemplate of(HttpFields fields, JsonNode givenBody) {
        String method = Objects.requireNonNullElse(fields.method(), "POST").toUpperCase(Locale.ROOT);
        if (!METHODS.contains(method)) {
            throw FunctionFields.wrong("method", "must be one of " + String.join(", ", METHODS));
        }
        UrlTemplate url = UrlTemplate.parse(FunctionFields.required("url", fields.url()));
        List<HeaderTemplate> headers = fields.headers() == null ? List.of() : parseHeaders(fields.headers());
        Template body = givenBody.isMissingNode() || givenBody.isNull() ? null : JsonBodyTemplate.parse(givenBody);
        boolean sendsItem = expectsBody(method) && givenBody.isMissingNode();
        boolean readsItem = url.target().readsItem()
                || (body != null && body.readsItem())
                || headers.stream().anyMatch(header -> header.value().readsItem());
        return new RequestTemplate(method, url, headers, body, sendsItem, readsItem);
    }

    private static List<HeaderTemplate> parseHeaders(Map<String, @Nullable String> given) {
        if (given.toString().length() > MAX_HEADER_BYTES) {
            throw FunctionFields.wrong("headers", "must be at most 16 KiB in all");
        }
        List<HeaderTemplate> headers = new ArrayList<>();
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        given.forEach((name, value) -> {
            headers.add(HeaderTemplate.parse(name, FunctionFields.required("headers." + name, value)));
            if (!names.add(name)) {
                throw FunctionFields.wrong("headers." + name, "is given twice; header names ignore case");
            }
        });
        return headers;
    }

    private static boolean expectsBody(String method) {
        return !method.equals("GET") && !method.equals("DELETE");
    }

    List<Field> fields() {
        return Stream.of(Stream.of(url.target()), headers.stream().map(HeaderTemplate::value), Stream.ofNullable(body))
                .flatMap(templates -> templates)
                .flatMap(template -> template.fields().stream())
                .distinct()
                .toList();
    }

    void check(Json item) {
        if (readsItem) {
            JsonView value = JsonView.of(item);
            url.target().render(value);
            headers.forEach(header -> header.render(value, _ -> "secret"));
            content(item, value);
        }
    }

    Preview preview(Json item) {
        JsonView value = JsonView.of(item);
        return new Preview(method, url.base() + url.target().render(value), content(item, value));
    }

    ClassicHttpRequest render(Call call, UnaryOperator<String> secrets) {
        JsonView item = JsonView.of(readsItem ? call.item() : Json.NULL);
        // Only this constructor leaves the target as it is; the others would parse and rewrite it.
        ClassicHttpRequest request =
                new BasicClassicHttpRequest(method, null, null, url.target().render(item));
        request.addHeader(HttpHeaders.HOST, url.base().getRawAuthority());
        for (HeaderTemplate header : headers) {
            request.addHeader(header.name(), header.render(item, secrets));
        }
        addUnlessSet(request, HttpHeaders.USER_AGENT, "Sluice");
        addUnlessSet(request, "Idempotency-Key", call.idempotencyKey());
        request.addHeader("Sluice-Batch", call.batch());
        request.addHeader("Sluice-Index", call.index());
        request.addHeader("Sluice-Attempt", call.attempt());
        if (call.fence() != null) {
            request.addHeader("Sluice-Fence", call.fence());
        }
        Json content = content(call.item(), item);
        if (content != null) {
            addUnlessSet(request, HttpHeaders.CONTENT_TYPE, JsonBodyTemplate.CONTENT_TYPE);
            request.addHeader(HttpHeaders.CONTENT_LENGTH, content.bytes().length);
            request.setEntity(new ByteArrayEntity(content.bytes(), null));
        } else if (expectsBody(method)) {
            request.addHeader(HttpHeaders.CONTENT_LENGTH, 0);
        }
        return request;
    }

    private @Nullable Json content(Json item, JsonView value) {
        return body != null ? Json.of(body.render(value)) : sendsItem ? item : null;
    }

    private static void addUnlessSet(ClassicHttpRequest request, String name, String value) {
        if (!request.containsHeader(name)) {
            request.addHeader(name, value);
        }
    }
}
