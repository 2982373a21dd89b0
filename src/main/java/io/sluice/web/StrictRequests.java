package io.sluice.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URLDecoder;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.http.HttpHeaders;
import org.springframework.http.InvalidMediaTypeException;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;

/** Refuses a query parameter or a body that the endpoint would otherwise silently ignore. */
final class StrictRequests implements HandlerInterceptor {
    private final Map<Method, Expected> endpoints = new ConcurrentHashMap<>();

    private record Expected(Set<String> parameters, boolean json, boolean anyBody) {
        static Expected by(HandlerMethod endpoint) {
            Set<String> parameters = new TreeSet<>();
            boolean json = false;
            for (MethodParameter parameter : endpoint.getMethodParameters()) {
                RequestParam query = parameter.getParameterAnnotation(RequestParam.class);
                if (query != null && parameter.getParameterType() != Map.class) {
                    parameters.add(
                            query.name().isEmpty() ? parameter.getParameter().getName() : query.name());
                }
                json |= parameter.hasParameterAnnotation(RequestBody.class);
            }
            ReadsOwnBody ownBody = endpoint.getMethodAnnotation(ReadsOwnBody.class);
            if (ownBody != null) {
                Stream.of(ownBody.query())
                        .flatMap(fields -> Stream.of(fields.getRecordComponents()))
                        .forEach(field -> parameters.add(field.getName()));
            }
            return new Expected(parameters, json, ownBody != null);
        }
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler)
            throws IOException {
        if (handler instanceof HandlerMethod endpoint
                && endpoint.getBeanType().getName().startsWith("io.sluice.")
                && request.getDispatcherType() == DispatcherType.REQUEST) {
            Expected expected = endpoints.computeIfAbsent(endpoint.getMethod(), _ -> Expected.by(endpoint));
            checkQuery(request.getQueryString(), expected.parameters());
            if (!expected.anyBody() && hasBody(request)) {
                checkBody(request, expected.json());
            }
        }
        return true;
    }

    /** Parses the query itself, since getParameterMap() would consume a form-encoded body. */
    private static void checkQuery(@Nullable String query, Set<String> known) {
        if (query == null) {
            return;
        }
        Set<String> seen = new HashSet<>();
        for (String pair : query.split("&", -1)) {
            String name = decode(pair).split("=", 2)[0];
            if (!pair.isEmpty() && !known.contains(name)) {
                throw Problem.badRequest("Unknown query parameter \"%s\". This endpoint takes %s."
                        .formatted(name, known.isEmpty() ? "none" : known));
            }
            if (!pair.isEmpty() && !seen.add(name)) {
                throw Problem.badRequest("The query parameter \"%s\" is given twice.".formatted(name));
            }
        }
    }

    private static String decode(String pair) {
        try {
            return URLDecoder.decode(pair, UTF_8);
        } catch (IllegalArgumentException e) {
            throw Problem.badRequest("The query has a % that is not followed by two hex digits. Write it as %25.");
        }
    }

    static boolean hasBody(HttpServletRequest request) {
        return request.getContentLengthLong() > 0 || request.getHeader(HttpHeaders.TRANSFER_ENCODING) != null;
    }

    private static void checkBody(HttpServletRequest request, boolean takesJson) throws IOException {
        if (!isJson(request.getContentType())) {
            if (request.getInputStream().read() >= 0) {
                throw new Problem(
                        ErrorCode.UNSUPPORTED_MEDIA_TYPE,
                        "The body must be JSON. Send the header \"Content-Type: application/json\".");
            }
        } else if (request.getContentLengthLong() > WebConfiguration.MAX_JSON_BYTES) {
            throw bodyTooLarge();
        } else if (!takesJson) {
            String body = new String(request.getInputStream().readNBytes(100), UTF_8);
            if (!body.matches("\\s*(\\{\\s*})?\\s*") || request.getInputStream().read() >= 0) {
                throw Problem.badRequest("This endpoint takes no fields, but got: " + body);
            }
        }
    }

    static Problem bodyTooLarge() {
        return Problem.tooLarge("The body of this request must be at most 1 MiB.");
    }

    private static boolean isJson(@Nullable String contentType) {
        try {
            MediaType type = MediaType.parseMediaType(String.valueOf(contentType));
            return type.equalsTypeAndSubtype(MediaType.APPLICATION_JSON) || "json".equals(type.getSubtypeSuffix());
        } catch (InvalidMediaTypeException e) {
            return false;
        }
    }
}
