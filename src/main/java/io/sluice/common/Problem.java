package io.sluice.common;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** An error that the client is sent as an RFC 9457 problem. It has no stack trace, as it is no bug in Sluice. */
public class Problem extends RuntimeException {
    private final ErrorCode code;
    private final Map<String, Object> members = new LinkedHashMap<>();
    private long retryAfterSeconds;

    /** The detail names the cause and the fix, for people. */
    public Problem(ErrorCode code, String detail) {
        super(detail, null, false, false);
        this.code = code;
        retryAfterSeconds = code.retryAfterSeconds;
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

    public static Problem internal() {
        return new Problem(ErrorCode.INTERNAL_SERVER_ERROR, "Sluice failed. Its log has the cause.");
    }

    /** A problem with the same code, told in other words. It has none of this one's members. */
    public Problem reworded(String detail) {
        return new Problem(code, detail);
    }

    public Problem with(String member, Object value) {
        members.put(member, value);
        return this;
    }

    /** Lists the options that the advice names, as in {@code asIs=true}, or {@code sheet=} if the value is open. */
    public Problem offering(String... options) {
        return with("options", List.of(options));
    }

    public Problem retryAfter(Duration delay) {
        retryAfterSeconds = Math.max(1, Math.ceilDiv(delay.toMillis(), 1_000));
        return this;
    }

    /** Zero if the answer has no {@code Retry-After}. */
    public long retryAfterSeconds() {
        return retryAfterSeconds;
    }

    public int status() {
        return code.status();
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
