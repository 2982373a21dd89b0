package io.sluice.lock;

import io.sluice.common.Problem;
import java.security.SecureRandom;
import java.util.BitSet;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A lease is the secret that renews and releases a grant. */
final class Leases {
    /** Every request has its lease checked, and a regular expression is slow on random text. */
    private static final BitSet CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
            .chars()
            .collect(BitSet::new, BitSet::set, BitSet::or);

    private static final SecureRandom RANDOM = new SecureRandom();

    private Leases() {}

    /** A lease begins with the time, so that new ones are neighbours in the index, which keeps inserts cheap. */
    static String random() {
        byte[] secret = new byte[16];
        RANDOM.nextBytes(secret);
        return Long.toHexString(System.currentTimeMillis()) + HexFormat.of().formatHex(secret);
    }

    /** The value of a request's header Lease-Id. */
    static String required(@Nullable String lease) {
        if (lease == null || lease.isEmpty()) {
            throw Problem.badRequest("Send the grant's lease in the header Lease-Id.");
        }
        return lease;
    }

    static boolean isWellFormed(String lease) {
        if (lease.length() < 16 || lease.length() > 128) {
            return false;
        }
        for (int i = 0; i < lease.length(); i++) {
            if (!CHARACTERS.get(lease.charAt(i))) {
                return false;
            }
        }
        return true;
    }
}
