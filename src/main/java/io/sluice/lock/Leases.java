package io.sluice.lock;

import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** A lease is the secret that renews and releases a grant. */
final class Leases {
    private static final Pattern FORM = Pattern.compile("[A-Za-z0-9_-]{16,128}");
    private static final SecureRandom RANDOM = new SecureRandom();

    private Leases() {}

    /** A lease begins with the time, so that new ones are neighbours in the index, which keeps inserts cheap. */
    static String random() {
        byte[] secret = new byte[16];
        RANDOM.nextBytes(secret);
        return Long.toHexString(System.currentTimeMillis()) + HexFormat.of().formatHex(secret);
    }

    static boolean isWellFormed(String lease) {
        return FORM.matcher(lease).matches();
    }
}
