package io.sluice.access;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.security.MessageDigest;

/** A token from the configuration. */
final class StaticToken {
    private final byte[] secret;
    private final Bearer bearer;

    StaticToken(String secret, Bearer bearer) {
        this.secret = secret.getBytes(ISO_8859_1);
        this.bearer = bearer;
    }

    /** Takes a time that depends only on the length of what was presented. */
    boolean matches(byte[] presented) {
        return MessageDigest.isEqual(presented, secret);
    }

    Bearer bearer() {
        return bearer;
    }
}
