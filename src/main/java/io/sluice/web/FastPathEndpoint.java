package io.sluice.web;

import io.sluice.common.Caller;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.http.server.ServletServerHttpRequest;
import org.springframework.util.Assert;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.ValueConstants;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.mvc.method.RequestMappingInfo;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/**
 * Calls a controller's method as Spring MVC would, having read its annotations once. It takes only plain requests, in
 * which {@link StrictRequests} has nothing to refuse and Spring nothing to negotiate or convert.
 */
final class FastPathEndpoint {
    private static final Set<String> JSON_TYPES =
            Set.of("application/json", "application/json;charset=utf-8", "application/json; charset=utf-8");
    private static final Set<String> ACCEPTING_JSON =
            Set.of("*/*", "application/json", "application/json, text/plain, */*");

    private final JsonMapper json;
    private final Object controller;
    private final Method method;
    private final String httpMethod;
    private final String path;
    private final boolean pathIsPrefix;
    private final @Nullable ResponseStatus status;
    private final List<Argument> arguments;
    private final List<String> headers = new ArrayList<>();
    private @Nullable RequestBody body;

    private interface Argument {
        @Nullable
        Object of(HttpServletRequest request, HttpServletResponse response) throws IOException;
    }

    /** Throws, and so stops the start, if the method needs more of Spring than this does. */
    FastPathEndpoint(RequestMappingInfo mapping, HandlerMethod handler, JsonMapper json) {
        this.json = json;
        controller = handler.createWithResolvedBean().getBean();
        method = handler.getMethod();
        ReflectionUtils.makeAccessible(method);
        status = handler.getMethodAnnotation(ResponseStatus.class);
        httpMethod =
                mapping.getMethodsCondition().getMethods().iterator().next().name();
        String pattern = mapping.getPatternValues().iterator().next();
        path = pattern.replaceFirst("\\{\\*\\w+}$", "");
        pathIsPrefix = !path.equals(pattern);
        Assert.state(
                !path.contains("{") && mapping.toString().equals("{" + httpMethod + " [" + pattern + "]}"),
                () -> method + " must be mapped by one method and one path alone, with no variable but a last {*rest}");
        arguments = Stream.of(handler.getMethodParameters()).map(this::argument).toList();
    }

    private Argument argument(MethodParameter parameter) {
        Class<?> type = parameter.getParameterType();
        RequestBody declared = parameter.getParameterAnnotation(RequestBody.class);
        RequestHeader header = parameter.getParameterAnnotation(RequestHeader.class);
        RequestParam query = parameter.getParameterAnnotation(RequestParam.class);
        if (type == HttpServletRequest.class) {
            return (request, _) -> request;
        } else if (type == HttpServletResponse.class) {
            return (_, response) -> response;
        } else if (type == Caller.class) {
            return (request, _) -> CallerResolver.of(request.getAttribute(Caller.ATTRIBUTE), parameter);
        } else if (declared != null) {
            body = declared;
            ObjectReader reader = json.readerFor(json.constructType(parameter.getGenericParameterType()));
            return (request, _) -> read(reader, declared.required(), request);
        } else if (header != null && type == String.class) {
            String name = header.name();
            headers.add(name);
            return (request, _) -> request.getHeader(name);
        } else if (query != null) {
            if (!query.defaultValue().equals(ValueConstants.DEFAULT_NONE)) {
                Object value = DefaultConversionService.getSharedInstance().convert(query.defaultValue(), type);
                return (_, _) -> value;
            } else if (!query.required()) {
                return (_, _) -> null;
            }
        }
        throw new IllegalStateException("The fast path cannot supply " + parameter + " of " + method);
    }

    /** Whether the request is for this endpoint, and plain. It reads nothing of the body. */
    boolean takes(String requestPath, HttpServletRequest request) {
        return httpMethod.equals(request.getMethod())
                && (pathIsPrefix ? requestPath.startsWith(path) : requestPath.equals(path))
                && request.getQueryString() == null
                && isAbsentOrIn(request.getHeader(HttpHeaders.ACCEPT), ACCEPTING_JSON)
                && hasPlainBody(request)
                && hasEachHeaderOnce(request);
    }

    private boolean hasPlainBody(HttpServletRequest request) {
        String type = request.getContentType();
        long length = request.getContentLengthLong();
        if (!isAbsentOrIn(type, JSON_TYPES) || request.getHeader(HttpHeaders.TRANSFER_ENCODING) != null) {
            return false;
        }
        return length > 0
                ? body != null && type != null && length <= WebConfiguration.MAX_JSON_BYTES
                : body == null || !body.required();
    }

    private boolean hasEachHeaderOnce(HttpServletRequest request) {
        for (String name : headers) {
            Enumeration<String> values = request.getHeaders(name);
            if (!values.hasMoreElements()) {
                return false;
            }
            values.nextElement();
            if (values.hasMoreElements()) {
                return false;
            }
        }
        return true;
    }

    private static boolean isAbsentOrIn(@Nullable String header, Set<String> values) {
        return header == null || values.contains(header.toLowerCase(Locale.ROOT));
    }

    void serve(HttpServletRequest request, HttpServletResponse response) throws Exception {
        @Nullable Object[] values = new Object[arguments.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = arguments.get(i).of(request, response);
        }
        Object answer = call(values);
        // A request that was parked, or answered by the method itself, is committed.
        if (!response.isCommitted()) {
            write(answer, response);
        }
    }

    private @Nullable Object call(@Nullable Object[] values) throws Exception {
        try {
            return method.invoke(controller, values);
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof Exception thrown ? thrown : e;
        }
    }

    /** Fails as Spring does, so that {@link Problems} explains it in the same words. */
    private static @Nullable Object read(ObjectReader reader, boolean required, HttpServletRequest request)
            throws IOException {
        try {
            Object value = request.getContentLengthLong() > 0 ? reader.readValue(request.getInputStream()) : null;
            if (value == null && required) {
                throw new HttpMessageNotReadableException("No body", new ServletServerHttpRequest(request));
            }
            return value;
        } catch (JacksonException e) {
            throw new HttpMessageNotReadableException("Bad JSON", e, new ServletServerHttpRequest(request));
        }
    }

    private void write(@Nullable Object answer, HttpServletResponse response) throws IOException {
        Object content = answer;
        if (answer instanceof ResponseEntity<?> entity) {
            response.setStatus(entity.getStatusCode().value());
            entity.getHeaders().forEach((name, values) -> values.forEach(value -> response.addHeader(name, value)));
            content = entity.getBody();
        } else if (status != null) {
            response.setStatus(status.code().value());
        }
        if (content != null) {
            byte[] bytes = json.writeValueAsBytes(content);
            response.setContentType(MediaType.APPLICATION_JSON_VALUE);
            response.setContentLength(bytes.length);
            response.getOutputStream().write(bytes);
        }
    }
}
