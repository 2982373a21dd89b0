package io.sluice.web;

import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;
import io.sluice.json.BadJson;
import io.sluice.web.tomcat.ProblemValve;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.coyote.BadRequestException;
import org.apache.coyote.CloseNowException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.method.annotation.MethodArgumentTypeMismatchException;
import org.springframework.web.servlet.resource.NoResourceFoundException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.databind.json.JsonMapper;

/** Answers every failure as an RFC 9457 problem, whatever the request said that it accepts. */
@RestControllerAdvice
public final class Problems {
    public static final String OUR_FAULT = "Sluice failed. Its log has the cause.";

    private static final Logger log = LoggerFactory.getLogger(Problems.class);

    private final JsonMapper json;

    Problems(JsonMapper json) {
        this.json = json;
    }

    public void write(Problem problem, HttpServletResponse response) throws IOException {
        response.resetBuffer();
        response.setStatus(problem.status());
        describe(problem, response::setHeader);
        byte[] body = render(problem);
        response.setContentLength(body.length);
        response.getOutputStream().write(body);
    }

    static void describe(Problem problem, BiConsumer<String, String> header) {
        header.accept(HttpHeaders.CONTENT_TYPE, MediaType.APPLICATION_PROBLEM_JSON_VALUE);
        Duration retryAfter = problem.retryAfter();
        if (retryAfter != null) {
            header.accept(
                    HttpHeaders.RETRY_AFTER, Long.toString(Math.max(1, Math.ceilDiv(retryAfter.toMillis(), 1_000))));
        }
    }

    byte[] render(Problem problem) {
        Map<String, Object> body = new LinkedHashMap<>();
        body.put("type", "urn:sluice:problem:" + problem.code());
        body.put("title", HttpStatus.valueOf(problem.status()).getReasonPhrase());
        body.put("status", problem.status());
        body.put("code", problem.code());
        body.put("detail", problem.detail());
        body.putAll(problem.members());
        return json.writeValueAsBytes(body);
    }

    /**
     * Never throws the exception on. Spring would take it for a client that has left if its message had words such as
     * "broken pipe", which a caller can put there, and would then end the answer as a success.
     */
    @ExceptionHandler
    void handle(Exception e, HttpServletRequest request, HttpServletResponse response) throws IOException {
        if (response.isCommitted() || isConnectionFailure(e)) {
            leaveToValve(e, request, response);
            return;
        }
        if (e instanceof ErrorResponse refusal) {
            refusal.getHeaders().forEach((name, values) -> response.setHeader(name, String.join(", ", values)));
        }
        write(explain(e), response);
    }

    /** {@link ProblemValve} breaks off an answer that has begun, and writes one that Tomcat has taken over. */
    private static void leaveToValve(Exception e, HttpServletRequest request, HttpServletResponse response) {
        request.setAttribute(RequestDispatcher.ERROR_EXCEPTION, e);
        if (isConnectionFailure(e) || response.getStatus() >= HttpStatus.BAD_REQUEST.value()) {
            log.debug("A client's connection failed", e);
        } else if (e instanceof Problem problem) {
            log.warn("The answer to {} was broken off: {}", request.getRequestURI(), problem.detail());
        } else {
            log.error("The answer to {} was broken off", request.getRequestURI(), e);
        }
    }

    /** Only Tomcat throws these types, and only about the client's connection. */
    private static boolean isConnectionFailure(Throwable e) {
        return e instanceof BadRequestException
                || e instanceof CloseNowException
                || (e.getCause() != null && isConnectionFailure(e.getCause()));
    }

    static Problem explain(Exception e) {
        return switch (e) {
            case Problem problem -> problem;
            case HttpMessageNotReadableException _ -> unreadable(e);
            case MethodArgumentTypeMismatchException mismatch ->
                Problem.badRequest(
                        mismatch.getRequiredType() == Duration.class
                                ? mismatch.getName() + " must be a duration with a unit, such as 500ms or 30s."
                                : "%s cannot be \"%s\".".formatted(mismatch.getName(), mismatch.getValue()));
            case NoResourceFoundException _ ->
                new Problem(ErrorCode.NOT_FOUND, "There is no such endpoint. /swagger-ui.html lists them.");
            case ErrorResponse refusal ->
                new Problem(
                        ErrorCode.ofStatus(refusal.getStatusCode().value()),
                        String.valueOf(refusal.getBody().getDetail()));
            default -> {
                log.error("A request failed", e);
                yield new Problem(ErrorCode.INTERNAL_SERVER_ERROR, OUR_FAULT);
            }
        };
    }

    private static Problem unreadable(Exception e) {
        return switch (e.getCause()) {
            case StreamConstraintsException cause
            when cause.getOriginalMessage().startsWith("Document length") -> StrictRequests.bodyTooLarge();
            case JacksonException cause -> BadJson.explain(cause, "");
            case null -> Problem.badRequest("This request needs a JSON body.");
            default -> Problem.badRequest("The body could not be read to its end.");
        };
    }
}
