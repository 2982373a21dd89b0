package io.sluice.client;

import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One acquisition of a lock or permit. The client picks the lease, so that every request about it can be repeated.
 *
 * @param subject what is held, for messages
 * @param key null unless it is a lock on one key
 * @param fields the body of the request, without its lease, TTL and wait
 * @param takenCode the code with which Sluice says that others have it
 */
record LeaseTerms(
        String subject,
        String path,
        @Nullable String key,
        Map<String, Object> fields,
        String takenCode,
        Duration ttl,
        Duration timeToStop,
        String lease) {

    static final Duration DEFAULT_TTL = Duration.ofSeconds(30);

    private static final SecureRandom RANDOM = new SecureRandom();

    /** It begins with the time, so that new leases are neighbours in the server's index. */
    static String newLease() {
        byte[] secret = new byte[16];
        RANDOM.nextBytes(secret);
        return Long.toHexString(System.currentTimeMillis()) + HexFormat.of().formatHex(secret);
    }

    LeaseTerms withNewLease() {
        return new LeaseTerms(subject, path, key, fields, takenCode, ttl, timeToStop, newLease());
    }

    /** The lease is a secret. */
    @Override
    public String toString() {
        return subject;
    }
}
