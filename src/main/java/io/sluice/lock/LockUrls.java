package io.sluice.lock;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.common.Caller;
import io.sluice.common.Problem;
import jakarta.servlet.http.HttpServletRequest;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.springframework.web.util.UriUtils;

/** The URLs of locks, and how a key or a fence is read from one. */
final class LockUrls {
    static final String LOCKS = "/locks";
    static final String LOCK = "/locks/{*key}";
    static final String EXAMPLE_KEY = "reports/daily";

    private LockUrls() {}

    /**
     * Throws unless the key is valid and the caller may use it. It is read from the raw URL, since a path variable would
     * have lost {@code ;parameters} and undecodable bytes.
     */
    static String allowedKey(HttpServletRequest request, Caller caller) {
        String path = request.getRequestURI();
        int slash = path.indexOf('/', request.getContextPath().length() + 1);
        String key = slash < 0 ? "" : decode(path.substring(slash + 1));
        LockKeys.check(key);
        caller.requireLock(key);
        return key;
    }

    private static String decode(String encoded) {
        if (encoded.indexOf('%') < 0) {
            return encoded;
        }
        try {
            byte[] bytes = UriUtils.decode(encoded, ISO_8859_1).getBytes(ISO_8859_1);
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException | IllegalArgumentException e) {
            throw Problem.badRequest("A lock key in a URL must be percent-encoded UTF-8.");
        }
    }

    /** Spring would bind an empty {@code fence=} (an unset shell variable) to null, which forces out every holder. */
    static long parseFence(String fence) {
        try {
            return Long.parseLong(fence);
        } catch (NumberFormatException e) {
            throw Problem.badRequest("fence must be a holder's fence, a whole number.");
        }
    }
}
