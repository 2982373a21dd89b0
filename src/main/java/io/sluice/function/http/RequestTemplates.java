package io.sluice.function.http;

import static io.sluice.function.run.FunctionFields.required;
import static io.sluice.function.run.FunctionFields.wrong;
import static java.util.Objects.requireNonNullElse;

import io.sluice.function.http.HttpFields.Condition;
import io.sluice.function.http.RequestTemplate.Body;
import io.sluice.function.http.RequestTemplate.Purpose;
import io.sluice.function.template.BasicAuthTemplate;
import io.sluice.function.template.BodyType;
import io.sluice.function.template.HeaderTemplate;
import io.sluice.function.template.Scope;
import io.sluice.function.template.Source;
import io.sluice.function.template.UrlTemplate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hc.core5.http.HttpHeaders;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Reads a function's fields into the templates of its call, its inquiry and its probe. */
final class RequestTemplates {
    private static final List<String> METHODS = List.of("GET", "POST", "PUT", "PATCH", "DELETE");
    private static final List<String> INQUIRY_METHODS = List.of("GET", "POST");
    private static final int MAX_HEADER_BYTES = 16 * 1024;

    /** Both take anything else too, since some frameworks answer 406 only after they have done the work. */
    private static final String ACCEPT_JSON = "application/json, */*;q=0.8";

    private static final String ACCEPT_XML = "application/xml, text/xml, application/soap+xml, */*;q=0.8";

    private RequestTemplates() {}

    /** @param givenBody the body as it was written, since the copy in the fields has lost the spelling of numbers */
    static RequestTemplate call(HttpFields fields, JsonNode givenBody) {
        String method = method("method", requireNonNullElse(fields.method(), "POST"), METHODS);
        UrlTemplate url = UrlTemplate.parse("function.url", required("url", fields.url()), Scope.URL);
        List<HeaderTemplate> headers = headers("headers", fields.headers());
        BodyType type = requireNonNullElse(fields.bodyType(), BodyType.JSON);
        Body body = body("function.body", type, givenBody, Scope.BODY);
        if (givenBody.isMissingNode() && RequestTemplate.expectsBody(method)) {
            if (type != BodyType.JSON) {
                throw wrong("body", "is required unless the bodyType is json. Set it to null to send none");
            }
            body = new Body(type, null);
        }
        for (HeaderTemplate header : headers) {
            if (header.isIdempotencyKey() && header.value().uses(Source.REQUEST)) {
                throw wrong(
                        "headers." + header.name(),
                        "must be the same on every attempt, so it cannot use {request:...}");
            }
        }
        HttpFields.BasicAuth basic = fields.basicAuth();
        Signing signing = fields.sign() == null ? null : Signing.of(fields.sign());
        if (signing != null && headers.stream().noneMatch(HeaderTemplate::usesSignature)) {
            throw wrong("sign", "needs a header that sends it, such as \"X-Signature\": \"{request:signature}\"");
        }
        return checked(new RequestTemplate(
                Purpose.CALL,
                method,
                url,
                headers,
                body,
                accept(type, fields.successWhen(), fields.failedWhen()),
                basic == null
                        ? null
                        : BasicAuthTemplate.parse(
                                required("basicAuth.user", basic.user()),
                                required("basicAuth.password", basic.password())),
                signing));
    }

    /** If the inquiry follows the answer's Location, its URL here only stands in for that. */
    static RequestTemplate inquiry(
            RequestTemplate call, HttpFields fields, HttpFields.Confirm confirm, JsonNode givenBody) {
        String method = method("confirm.method", requireNonNullElse(confirm.method(), "GET"), INQUIRY_METHODS);
        String given = required("confirm.url", confirm.url());
        UrlTemplate url = AnswerValues.isLocation(given)
                ? call.url().at("/" + given)
                : onOriginOf(call, "confirm.url", given, Scope.URL.withAnswer());
        BodyType type = requireNonNullElse(confirm.bodyType(), requireNonNullElse(fields.bodyType(), BodyType.JSON));
        Body body = body("function.confirm.body", type, givenBody, Scope.BODY.withAnswer());
        boolean sameFormat = body != null && call.body() != null && call.body().type() == type;

        List<HeaderTemplate> own = headers("confirm.headers", confirm.headers());
        List<HeaderTemplate> headers = new ArrayList<>(sharedHeaders(call, sameFormat));
        for (HeaderTemplate header : own) {
            // A key that stays the same would have the backend replay its first answer to every later inquiry.
            if (header.isIdempotencyKey()
                    && header.value()
                            .placeholders(Source.REQUEST)
                            .noneMatch(part -> part.name().equals("nonce"))) {
                throw wrong("confirm.headers." + header.name(), "must be new for each inquiry. Use {request:nonce}");
            }
            headers.removeIf(shared -> shared.is(header.name()));
            headers.add(header);
        }
        String accept = accept(type, confirm.successWhen(), confirm.failedWhen());
        return checked(new RequestTemplate(
                Purpose.INQUIRY, method, url, headers, body, accept, call.basicAuth(), call.signing()));
    }

    /** A probe has no item, so it goes without whatever needs one. */
    static RequestTemplate probe(RequestTemplate call, String probeUrl) {
        UrlTemplate url = onOriginOf(call, "probeUrl", probeUrl, Scope.URL);
        if (url.target().readsItem()) {
            throw wrong("probeUrl", "cannot use an item's fields, since a probe has no item");
        }
        Signing signing = call.signing() == null || call.signing().text().readsItem() ? null : call.signing();
        BasicAuthTemplate basicAuth =
                call.basicAuth() == null || call.basicAuth().readsItem() ? null : call.basicAuth();
        List<HeaderTemplate> headers = sharedHeaders(call, false).stream()
                .filter(header -> !header.value().readsItem() && (signing != null || !header.usesSignature()))
                .toList();
        return new RequestTemplate(Purpose.PROBE, "GET", url, headers, null, call.accept(), basicAuth, signing);
    }

    /** Leaves out the call's idempotency key, to which a backend would replay the call's own answer. */
    private static List<HeaderTemplate> sharedHeaders(RequestTemplate call, boolean withContentType) {
        return call.headers().stream()
                .filter(header ->
                        !header.isIdempotencyKey() && (withContentType || !header.is(HttpHeaders.CONTENT_TYPE)))
                .toList();
    }

    private static RequestTemplate checked(RequestTemplate request) {
        for (HeaderTemplate header : request.headers()) {
            if (request.signing() == null && header.usesSignature()) {
                throw wrong("sign", "is required, since " + header.setting() + " uses {request:signature}");
            } else if (request.basicAuth() != null && header.is(HttpHeaders.AUTHORIZATION)) {
                throw wrong("basicAuth", "sets the Authorization header, so " + header.setting() + " must not");
            }
        }
        return request;
    }

    private static UrlTemplate onOriginOf(RequestTemplate call, String field, String given, Scope scope) {
        UrlTemplate url = UrlTemplate.parse("function." + field, given, scope);
        if (!url.origin().equals(call.url().origin())) {
            throw wrong(
                    field, "must be on the function's own origin, " + call.url().origin());
        }
        return url;
    }

    private static String method(String field, String given, List<String> allowed) {
        String method = given.toUpperCase(Locale.ROOT);
        if (!allowed.contains(method)) {
            throw wrong(field, "must be one of " + String.join(", ", allowed));
        }
        return method;
    }

    private static @Nullable Body body(String field, BodyType type, JsonNode given, Scope scope) {
        return given.isMissingNode() || given.isNull() ? null : new Body(type, type.parse(field, given, scope));
    }

    private static List<HeaderTemplate> headers(String field, @Nullable Map<String, @Nullable String> given) {
        if (given == null) {
            return List.of();
        } else if (given.toString().length() > MAX_HEADER_BYTES) {
            throw wrong(field, "must be at most 16 KiB in all");
        }
        List<HeaderTemplate> headers = new ArrayList<>();
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        given.forEach((name, value) -> {
            headers.add(HeaderTemplate.parse("function." + field, name, required(field + "." + name, value)));
            if (!names.add(name)) {
                throw wrong(field + "." + name, "is given twice; header names ignore case");
            }
        });
        return headers;
    }

    /** Asks for the format that the rules read, or else for the one that is sent. */
    private static String accept(BodyType type, @Nullable Condition successWhen, @Nullable Condition failedWhen) {
        Condition rule = successWhen != null && successWhen.status() == null ? successWhen : failedWhen;
        return (rule == null ? type == BodyType.XML : rule.xpath() != null) ? ACCEPT_XML : ACCEPT_JSON;
    }
}
