package io.sluice.batch;

import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;
import io.sluice.web.Problems;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.web.HttpMediaTypeNotSupportedException;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;

/** Answers for a body of the wrong type, which reaches no controller. */
@ControllerAdvice
@Order(Ordered.HIGHEST_PRECEDENCE)
final class UnreadBodies {
    private final Problems problems;

    UnreadBodies(Problems problems) {
        this.problems = problems;
    }

    @ExceptionHandler(HttpMediaTypeNotSupportedException.class)
    void explain(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String advice = "Send the header \"Content-Type: application/json\", or for a file of items text/csv or"
                + " application/x-ndjson. A charset in it must be a known one, such as utf-8.";
        problems.write(
                request.getContentLengthLong() <= 0 && request.getHeader("Transfer-Encoding") == null
                        ? Problem.badRequest("This request needs a body. " + advice)
                        : new Problem(ErrorCode.UNSUPPORTED_MEDIA_TYPE, advice),
                response);
    }
}
