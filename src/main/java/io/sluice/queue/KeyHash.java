package io.sluice.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.common.Text;
import java.nio.ByteBuffer;
import java.security.MessageDigest;

/**
 * The 78 bits that stand for an {@code itemKey} in the store. A million new keys meet ten million kept ones by chance
 * once in thirty billion uploads, and are then refused as duplicates.
 */
public record KeyHash(int bucket, long rest) {
    public static final int BUCKET_BITS = 14;

    /** Spaces around a key do not count, since a sheet does not show them. */
    public static KeyHash of(String key, MessageDigest sha256) {
        ByteBuffer hash = ByteBuffer.wrap(sha256.digest(stripped(key).getBytes(UTF_8)));
        return new KeyHash(hash.getInt() >>> (Integer.SIZE - BUCKET_BITS), hash.getLong());
    }

    /** Unlike {@link String#strip}, this also takes off no-break spaces and format characters, which have no width. */
    public static String stripped(String key) {
        return Text.strip(key, KeyHash::isSpace);
    }

    /** Stored hashes depend on this, so it must never change. */
    private static boolean isSpace(int c) {
        return Character.isWhitespace(c) || Character.isSpaceChar(c) || Character.getType(c) == Character.FORMAT;
    }
}
