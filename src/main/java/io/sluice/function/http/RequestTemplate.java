package io.sluice.function.http;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.sluice.function.Call;
import io.sluice.function.run.FunctionFields;
import io.sluice.function.template.BodyTemplate;
import io.sluice.function.template.HeaderTemplate;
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
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The HTTP request that a function makes of each item. */
public final class RequestTemplate {
    private static final List<String> METHODS = List.of("GET", "POST", "PUT", "PATCH", "DELETE");
    private static final int MAX_HEADER_BYTES = 16 * 1024;

    public record Preview(
            String method,
            String url,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Json body) {}

    private final String method;
    private final UrlTemplate url;
    private final List<HeaderTemplate> headers = new ArrayList<>();
    private final Set<String> headerNames = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final @Nullable BodyTemplate body;
    private final boolean expectsBody;
    private final boolean sendsItem;
    private final boolean readsItem;

    RequestTemplate(HttpFields fields, JsonNode givenBody) {
        method = Objects.requireNonNullElse(fields.method(), "POST").toUpperCase(Locale.ROOT);
        if (!METHODS.contains(method)) {
            throw FunctionFields.wrong("method", "must be one of " + String.join(", ", METHODS));
        }
        String address = FunctionFields.required("url", fields.url());
        url = new UrlTemplate(address);
        if (fields.headers() != null) {
            addHeaders(fields.headers());
        }
        body = givenBody.isMissingNode() || givenBody.isNull() ? null : new BodyTemplate(givenBody);
        expectsBody = !method.equals("GET") && !method.equals("DELETE");
        sendsItem = expectsBody && givenBody.isMissingNode();
        readsItem = address.contains("{")
                || (body != null && body.readsItem())
                || headers.stream().anyMatch(header -> header.value().readsItem());
    }

    private void addHeaders(Map<String, @Nullable String> given) {
        if (given.toString().length() > MAX_HEADER_BYTES) {
            throw FunctionFields.wrong("headers", "must be at most 16 KiB in all");
        }
        given.forEach((name, value) -> {
            headers.add(HeaderTemplate.parse(name, FunctionFields.required("headers." + name, value)));
            if (!headerNames.add(name)) {
                throw FunctionFields.wrong("headers." + name, "is given twice; header names ignore case");
            }
        });
    }

    String method() {
        return method;
    }

    UrlTemplate url() {
        return url;
    }

    List<HeaderTemplate> headers() {
        return headers;
    }

    boolean setsHeader(String name) {
        return headerNames.contains(name);
    }

    void check(Json item) {
        if (readsItem) {
            JsonView value = JsonView.of(item);
            url.target(value);
            headers.forEach(header -> header.render(value, _ -> "secret"));
            if (body != null) {
                body.render(value);
            }
        }
    }

    Preview preview(Json item) {
        JsonView value = JsonView.of(item);
        return new Preview(method, url.base() + url.target(value), content(item, value));
    }

    ClassicHttpRequest render(Call call, UnaryOperator<String> secrets) {
        JsonView item = JsonView.of(call.item());
        // This constructor takes the target as it is, where the others parse it.
        ClassicHttpRequest request = new BasicClassicHttpRequest(method, null, null, url.target(item));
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
            addUnlessSet(request, HttpHeaders.CONTENT_TYPE, "application/json");
            request.addHeader(HttpHeaders.CONTENT_LENGTH, content.bytes().length);
            request.setEntity(new ByteArrayEntity(content.bytes(), null));
        } else if (expectsBody) {
            request.addHeader(HttpHeaders.CONTENT_LENGTH, 0);
        }
        return request;
    }

    private @Nullable Json content(Json item, JsonView value) {
        return body != null ? body.render(value) : sendsItem ? item : null;
    }

    private void addUnlessSet(ClassicHttpRequest request, String name, String value) {
        if (!setsHeader(name)) {
            request.addHeader(name, value);
        }
    }
}
