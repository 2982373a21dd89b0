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

/** Lets a request on if its token's scopes reach its area, and leaves its {@link Caller} for the controller. */
final class AccessFilter extends HttpFilter {
    private final Authenticator door;
    private final Areas areas;
    private final Problems problems;

    AccessFilter(Authenticator door, Areas areas, Problems problems) {
        this.door = door;
        this.areas = areas;
        this.problems = problems;
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        String path = request.getRequestURI().substring(request.getContextPath().length());
        Area area = areas.of(path);
        boolean reading =
                request.getMethod().equals("GET") || request.getMethod().equals("HEAD");
        Audit audit = null;
        try {
            door.screen(request);
            if (area == Area.PUBLIC && reading) {
                // Only these pages are for browsers, so only they pay for the headers.
                response.setHeader("X-Frame-Options", "DENY");
                response.setHeader("X-Content-Type-Options", "nosniff");
            } else {
                Bearer bearer = door.identify(request);
                audit = reading ? null : Audit.begin(bearer.caller(), area, path, request);
                area.admit(bearer, reading);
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
