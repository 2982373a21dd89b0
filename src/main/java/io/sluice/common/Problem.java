package io.sluice.common;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A refusal on its way to the caller as an RFC 9457 problem. It has no stack trace, as it is no fault of ours. */
public class Problem extends RuntimeException {
    private final ErrorCode code;
    private final Map<String, Object> members = new LinkedHashMap<>();
    private @Nullable Duration retryAfter;

    /** The detail names the cause and the fix, for people. */
    public Problem(ErrorCode code, String detail) {
        super(detail, null, false, false);
        this.code = code;
        retryAfter = code.retryAfter;
    }

    public static Problem badRequest(String detail) {
        return new Problem(ErrorCode.INVALID_REQUEST, detail);
    }

    public static Problem tooLarge(String detail) {
        return new Problem(ErrorCode.TOO_LARGE, detail);
    }

    public static Problem forbidden(String detail) {
        return new Problem(ErrorCode.FORBIDDEN, detail);
    }

    /** A problem with the same code, told in other words. */
    public Problem reworded(String detail) {
        return new Problem(code, detail);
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

    public int status() {
        return code.status;
    }

    public String code() {
        return EnumNames.of(code);
    }

    public String detail() {
        return Objects.requireNonNull(getMessage());
    }

    public Map<String, Object> members() {
        return members;
    }
}
