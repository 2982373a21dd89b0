package io.sluice.web;

import io.sluice.common.LongWork;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.Semaphore;
import org.springframework.web.util.ContentCachingResponseWrapper;

/** Runs a library's slow endpoints as {@link LongWork}. The answer is buffered, so a slow client holds no thread. */
final class LongWorkFilter extends HttpFilter {
    private final Semaphore threads = new Semaphore(4, true);

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        ContentCachingResponseWrapper held = new ContentCachingResponseWrapper(response);
        threads.acquireUninterruptibly();
        try {
            LongWork.<Exception>run(() -> chain.doFilter(request, held));
        } catch (Exception e) {
            throw new ServletException(e);
        } finally {
            threads.release();
        }
        held.copyBodyToResponse();
    }
}
