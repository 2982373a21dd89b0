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
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.TypeMismatchException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.web.ErrorResponse;
import org.springframework.web.HttpMediaTypeNotSupportedException;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.method.annotation.MethodArgumentTypeMismatchException;
import org.springframework.web.servlet.resource.NoResourceFoundException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.databind.json.JsonMapper;

/** Answers every failure as an RFC 9457 problem, whatever the request said that it accepts. */
@RestControllerAdvice
public record Problems(JsonMapper json) implements ProblemValve.ProblemWriter {
    private static final Logger log = LoggerFactory.getLogger(Problems.class);

    @Override
    public void write(Problem problem, HttpServletResponse response) throws IOException {
        response.resetBuffer();
        response.setStatus(problem.status());
        byte[] body = render(problem, response::setHeader);
        response.setContentLength(body.length);
        response.getOutputStream().write(body);
    }

    /** Sets the problem's headers, and returns its body. */
    byte[] render(Problem problem, BiConsumer<String, String> setHeader) {
        setHeader.accept(HttpHeaders.CONTENT_TYPE, MediaType.APPLICATION_PROBLEM_JSON_VALUE);
        if (problem.retryAfterSeconds() > 0) {
            setHeader.accept(HttpHeaders.RETRY_AFTER, Long.toString(problem.retryAfterSeconds()));
        }
        return json.writeValueAsBytes(body(problem));
    }

    /** The members of the problem's JSON. */
    public static Map<String, Object> body(Problem problem) {
        Map<String, Object> body = new LinkedHashMap<>();
        body.put("type", "urn:sluice:problem:" + problem.code());
        body.put("title", HttpStatus.valueOf(problem.status()).getReasonPhrase());
        body.put("status", problem.status());
        body.put("code", problem.code());
        body.put("detail", problem.detail());
        body.putAll(problem.members());
        return body;
    }

    /**
     * Never rethrows. If the message had words such as "broken pipe", which a caller can put there, Spring would assume
     * that the client has left and would end the answer as a success.
     */
    @ExceptionHandler
    void handle(Exception e, HttpServletRequest request, HttpServletResponse response) throws IOException {
        if (response.isCommitted() || ProblemValve.isConnectionFailure(e)) {
            leaveToValve(e, request, response);
        } else if (e instanceof HttpMediaTypeNotSupportedException) {
            write(wrongContentType(request), response);
        } else {
            if (e instanceof ErrorResponse refusal) {
                refusal.getHeaders().forEach((name, values) -> response.setHeader(name, String.join(", ", values)));
            }
            write(explain(e), response);
        }
    }

    private static Problem wrongContentType(HttpServletRequest request) {
        String advice = "Send the header \"Content-Type: application/json\", or for a file of items text/csv,"
                + " application/x-ndjson or " + FileSignature.XLSX
                + ". A charset in it must be a known one, such as utf-8.";
        if (!StrictRequests.hasBody(request)) {
            return Problem.badRequest("This request needs a body. " + advice);
        }
        FileSignature sent = signature(request);
        return new Problem(ErrorCode.UNSUPPORTED_MEDIA_TYPE, sent == null ? advice : sent.advice());
    }

    private static @Nullable FileSignature signature(HttpServletRequest request) {
        try {
            return FileSignature.of(request.getInputStream().readNBytes(FileSignature.BYTES));
        } catch (IOException brokeOff) {
            return null;
        }
    }

    /** No problem can be written here any more, so {@link ProblemValve} closes the connection or writes one. */
    private static void leaveToValve(Exception e, HttpServletRequest request, HttpServletResponse response) {
        request.setAttribute(RequestDispatcher.ERROR_EXCEPTION, e);
        if (ProblemValve.isConnectionFailure(e) || response.getStatus() >= HttpStatus.BAD_REQUEST.value()) {
            log.debug("A client's connection failed", e);
        } else if (e instanceof Problem problem) {
            log.warn("The answer to {} was broken off: {}", request.getRequestURI(), problem.detail());
        } else {
            log.error("The answer to {} was broken off", request.getRequestURI(), e);
        }
    }

    static Problem explain(Exception e) {
        return switch (e) {
            case Problem problem -> problem;
            case HttpMessageNotReadableException _ -> unreadable(e);
            case MethodArgumentTypeMismatchException mismatch -> badParameter(mismatch.getName(), mismatch);
            case NoResourceFoundException _ ->
                new Problem(ErrorCode.NOT_FOUND, "There is no such endpoint. /swagger-ui.html lists them.");
            case ErrorResponse refusal ->
                new Problem(
                        ErrorCode.ofStatus(refusal.getStatusCode().value()),
                        String.valueOf(refusal.getBody().getDetail()));
            default -> {
                log.error("A request failed", e);
                yield Problem.internal();
            }
        };
    }

    public static Problem badParameter(String name, TypeMismatchException mismatch) {
        if (mismatch.getRequiredType() == Duration.class) {
            return Problem.badRequest(name + " must be a duration with a unit, such as 500ms or 30s.");
        } else if (mismatch.getRequiredType() == Instant.class) {
            return Problem.badRequest(name + " must be a time with its zone, such as 2030-01-31T05:00:00Z.");
        }
        return Problem.badRequest("%s cannot be \"%s\".".formatted(name, mismatch.getValue()));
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
