package io.sluice.lock;

import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** A lease is the secret that renews and releases a grant. */
final class Leases {
    private static final Pattern FORM = Pattern.compile("[A-Za-z0-9_-]{16,128}");
    private static final SecureRandom RANDOM = new SecureRandom();

    private Leases() {}

    /** It begins with the time, so that new leases lie together in their index however many locks are held. */
    static String random() {
        byte[] secret = new byte[16];
        RANDOM.nextBytes(secret);
        return Long.toHexString(System.currentTimeMillis()) + HexFormat.of().formatHex(secret);
    }

    static boolean isWellFormed(String lease) {
        return FORM.matcher(lease).matches();
    }
}
