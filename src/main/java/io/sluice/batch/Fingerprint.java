package io.sluice.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.common.Problem;
import io.sluice.common.Sha256;
import io.sluice.queue.Idempotency;
import java.io.InputStream;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An {@code Idempotency-Key}, and the digest of the request that came with it. */
final class Fingerprint {
    static final String HEADER = "Idempotency-Key";

    private static final Pattern KEY = Pattern.compile("(\"?)([ -~]{1,255})\\1");

    private final String key;
    private final MessageDigest digest = Sha256.newDigest();

    /**
     * Begins the digest.
     *
     * @param header the key, bare or in the quotes that the IETF draft asks for
     * @param request all that tells this request from another, its body aside
     */
    Fingerprint(String header, String request) {
        Matcher match = KEY.matcher(header);
        if (!match.matches() || header.equals("\"\"")) {
            throw Problem.badRequest(HEADER + " must be 1 to 255 characters of printable ASCII.");
        }
        key = match.group(2);

        digest.update((request + "\0").getBytes(UTF_8));
    }

    String key() {
        return key;
    }

    /** Adds the body to the digest as it is read. */
    InputStream watch(InputStream body) {
        return new DigestInputStream(body, digest);
    }

    Idempotency finish() {
        return new Idempotency(key, HexFormat.of().formatHex(digest.digest()));
    }
}
