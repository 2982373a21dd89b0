package io.sluice.web;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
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
import org.springframework.web.util.DisconnectedClientHelper;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.databind.json.JsonMapper;

/** Answers every failure as an RFC 9457 problem, whatever the request said that it accepts. */
@RestControllerAdvice
public final class Problems {
    static final String OUR_FAULT = "Sluice failed. Its log has the cause.";

    private static final Logger log = LoggerFactory.getLogger(Problems.class);

    private final JsonMapper json;

    Problems(JsonMapper json) {
        this.json = json;
    }

    public void write(Problem problem, HttpServletResponse response) throws IOException {
        response.resetBuffer();
        response.setStatus(problem.status().value());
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
        body.put("title", problem.status().getReasonPhrase());
        body.put("status", problem.status().value());
        body.put("code", problem.code());
        body.put("detail", problem.detail());
        body.putAll(problem.members());
        return json.writeValueAsBytes(body);
    }

    /** A problem whose code is just the name of its status. */
    static Problem plain(HttpStatus status, String detail) {
        return status == HttpStatus.BAD_REQUEST
                ? Problem.badRequest(detail)
                : new Problem(status, Words.of(status), detail);
    }

    @ExceptionHandler
    void handle(Exception e, HttpServletResponse response) throws Exception {
        if (DisconnectedClientHelper.isClientDisconnectedException(e)) {
            return;
        }
        if (response.isCommitted()) {
            // The server then breaks the connection, so that half an answer cannot pass for a whole one.
            throw e;
        }
        if (e instanceof ErrorResponse refusal) {
            refusal.getHeaders().forEach((name, values) -> response.setHeader(name, String.join(", ", values)));
        }
        write(explain(e), response);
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
                plain(HttpStatus.NOT_FOUND, "There is no such endpoint. /swagger-ui.html lists them.");
            case ErrorResponse refusal ->
                plain(
                        HttpStatus.valueOf(refusal.getStatusCode().value()),
                        String.valueOf(refusal.getBody().getDetail()));
            default -> {
                log.error("A request failed", e);
                yield plain(HttpStatus.INTERNAL_SERVER_ERROR, OUR_FAULT);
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
