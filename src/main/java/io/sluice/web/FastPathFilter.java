package io.sluice.web;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.stereotype.Component;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;
import tools.jackson.databind.json.JsonMapper;

/**
 * Serves the plain requests to the endpoints marked {@link FastPath}, and passes all others on. Having no order, it is the
 * last filter, and so comes after access control.
 */
@Component
final class FastPathFilter extends HttpFilter implements SmartInitializingSingleton {
    private final ObjectProvider<RequestMappingHandlerMapping> mappings;
    private final JsonMapper json;
    private final Problems problems;
    private volatile List<FastPathEndpoint> endpoints = List.of();

    FastPathFilter(
            @Qualifier("requestMappingHandlerMapping") ObjectProvider<RequestMappingHandlerMapping> mappings,
            JsonMapper json,
            Problems problems) {
        this.mappings = mappings;
        this.json = json;
        this.problems = problems;
    }

    /** Filters are made before the controllers are. */
    @Override
    public void afterSingletonsInstantiated() {
        endpoints = mappings.getObject().getHandlerMethods().entrySet().stream()
                .filter(mapped -> mapped.getValue().hasMethodAnnotation(FastPath.class))
                .map(mapped -> new FastPathEndpoint(mapped.getKey(), mapped.getValue(), json))
                .toList();
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        String path = request.getRequestURI().substring(request.getContextPath().length());
        for (FastPathEndpoint endpoint : endpoints) {
            if (endpoint.takes(path, request)) {
                try {
                    endpoint.serve(request, response);
                } catch (Exception e) {
                    problems.handle(e, request, response);
                }
                return;
            }
        }
        chain.doFilter(request, response);
    }
}
