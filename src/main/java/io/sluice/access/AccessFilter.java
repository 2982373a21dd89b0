package io.sluice.access;

import io.sluice.common.Caller;
import io.sluice.common.Problem;
import io.sluice.web.Problems;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;

/** Checks that a request's token has a scope for its endpoint, and leaves its {@link Caller} for the controller. */
final class AccessFilter extends HttpFilter {
    private final Authenticator authenticator;
    private final String actuatorPath;
    private final Problems problems;

    AccessFilter(Authenticator authenticator, String actuatorPath, Problems problems) {
        this.authenticator = authenticator;
        this.actuatorPath = actuatorPath;
        this.problems = problems;
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        String path = request.getRequestURI().substring(request.getContextPath().length());
        EndpointGroup group = EndpointGroup.of(path, actuatorPath);
        boolean reading =
                request.getMethod().equals("GET") || request.getMethod().equals("HEAD");
        AuditEntry audit = null;
        try {
            authenticator.screen(request);
            if (group == EndpointGroup.PUBLIC && reading) {
                // Only public pages are shown in browsers, so the API's answers are spared these headers.
                response.setHeader("X-Frame-Options", "DENY");
                response.setHeader("X-Content-Type-Options", "nosniff");
            } else {
                Bearer bearer = authenticator.identify(request);
                audit = reading ? null : AuditEntry.begin(bearer.caller(), group, path, request);
                group.admit(bearer, reading);
                request.setAttribute(Caller.ATTRIBUTE, bearer.caller());
                if (reading) {
                    // Some proxies keep any answer that does not forbid it, and would show a released lock as held.
                    response.setHeader(HttpHeaders.CACHE_CONTROL, "no-store");
                }
            }
            chain.doFilter(request, response);
        } catch (Problem refusal) {
            if (refusal.status() == HttpStatus.UNAUTHORIZED.value()) {
                response.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer realm=\"sluice\"");
            }
            problems.write(refusal, response);
        } finally {
            if (audit != null) {
                audit.end(request, response);
            }
        }
    }
}
