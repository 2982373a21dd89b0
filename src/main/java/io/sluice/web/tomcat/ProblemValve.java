package io.sluice.web.tomcat;

import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ErrorReportValve;
import org.apache.coyote.AbstractProtocol;
import org.apache.coyote.ActionCode;
import org.apache.coyote.BadRequestException;
import org.apache.coyote.CloseNowException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;

/** Answers as problems the errors that never reach a controller: Tomcat's own refusals, and those of filters. */
public final class ProblemValve extends ErrorReportValve {
    private final ProblemWriter problems;

    public interface ProblemWriter {
        void write(Problem problem, HttpServletResponse response) throws IOException;
    }

    ProblemValve(ProblemWriter problems) {
        this.problems = problems;
    }

    /** Only Tomcat throws these types, and only about the client's connection. */
    public static boolean isConnectionFailure(Throwable e) {
        return e instanceof BadRequestException
                || e instanceof CloseNowException
                || (e.getCause() != null && isConnectionFailure(e.getCause()));
    }

    /** Closes the connection if a 2xx answer failed part-way, so that the client cannot take it for a whole one. */
    @Override
    public void invoke(Request request, Response response) throws IOException, ServletException {
        super.invoke(request, response);
        if (response.getStatus() < HttpStatus.BAD_REQUEST.value()
                && request.getAttribute(RequestDispatcher.ERROR_EXCEPTION) instanceof Throwable failure) {
            response.getCoyoteResponse().action(ActionCode.CLOSE_NOW, failure);
        }
    }

    @Override
    protected void report(Request request, Response response, @Nullable Throwable cause) {
        HttpStatus status = HttpStatus.resolve(response.getStatus());
        if (status == null || !status.isError() || response.getContentWritten() > 0 || !response.setErrorReported()) {
            return;
        }
        try {
            problems.write(explain(request, status, cause), response);
            response.finishResponse();
        } catch (IOException | IllegalStateException e) {
            containerLog.debug("The client of a refused request has left", e);
        }
    }

    private static Problem explain(Request request, HttpStatus status, @Nullable Throwable cause) {
        if (cause instanceof Problem problem) {
            return problem;
        } else if (isCutShortByStop(request)) {
            return new Problem(ErrorCode.STOPPING, "Sluice is stopping, and did nothing. Send the request again.");
        }
        return new Problem(ErrorCode.ofStatus(status.value()), detail(request, status, cause));
    }

    /**
     * Once a stop has begun, Tomcat leaves a request half read, and then refuses it for what is missing, such as its Host.
     * A request without a context has reached no filter or controller.
     */
    private static boolean isCutShortByStop(Request request) {
        return request.getContext() == null
                && request.getConnector().getProtocolHandler() instanceof AbstractProtocol<?> protocol
                && protocol.isPaused();
    }

    private static String detail(Request request, HttpStatus status, @Nullable Throwable cause) {
        if (status == HttpStatus.INTERNAL_SERVER_ERROR) {
            return Problem.internal().detail();
        } else if (status != HttpStatus.BAD_REQUEST) {
            return status.getReasonPhrase() + ". /swagger-ui.html lists the endpoints and what they take.";
        } else if (cause != null && String.valueOf(cause.getMessage()).startsWith("Request header is too large")) {
            return "The URL and headers are too large. Shorten them, or raise server.max-http-request-header-size.";
        } else if (String.valueOf(request.getHeader(HttpHeaders.HOST)).contains("_")) {
            return "The Host must not have an underscore. Call Sluice by a name or an alias without one.";
        }
        return "The request is not valid HTTP, or its URL is not allowed. Percent-encode the URL as UTF-8. A lock key"
                + " must have no control characters, ; \\ or %, and no empty, \".\" or \"..\" segment.";
    }
}
