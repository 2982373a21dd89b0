package io.sluice.web;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/** A refusal on its way to the caller as an RFC 9457 problem. It has no stack trace, as it is no fault of ours. */
public class Problem extends RuntimeException {
    private final HttpStatus status;
    private final String code;
    private final Map<String, Object> members = new LinkedHashMap<>();
    private @Nullable Duration retryAfter;

    /**
     * Makes a problem.
     *
     * @param code stable, for programs
     * @param detail names the cause and the fix, for people
     */
    public Problem(HttpStatus status, String code, String detail) {
        super(detail, null, false, false);
        this.status = status;
        this.code = code;
    }

    public static Problem badRequest(String detail) {
        return new Problem(HttpStatus.BAD_REQUEST, "invalid-request", detail);
    }

    public static Problem tooLarge(String detail) {
        return new Problem(HttpStatus.CONTENT_TOO_LARGE, "too-large", detail);
    }

    public static Problem forbidden(String detail) {
        return new Problem(HttpStatus.FORBIDDEN, "forbidden", detail);
    }

    public Problem with(String member, Object value) {
        members.put(member, value);
        return this;
    }

    public Problem retryAfter(Duration delay) {
        retryAfter = delay;
        return this;
    }

    public @Nullable Duration retryAfter() {
        return retryAfter;
    }

    public HttpStatus status() {
        return status;
    }

    public String code() {
        return code;
    }

    public String detail() {
        return Objects.requireNonNull(getMessage());
    }

    public Map<String, Object> members() {
        return members;
    }
}
