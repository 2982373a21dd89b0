package io.sluice.batch;

import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.springframework.core.NestedExceptionUtils;

/**
 * A request's body, limited in size. Past 16 KiB it takes one of {@code sluice.max-uploads} permits, and keeps it until
 * it is closed. That limits the heap however many uploads there are.
 */
final class UploadBody extends InputStream {
    static final long MAX_BYTES = 2L << 30;

    private static final int SMALL_BYTES = 16 * 1024;
    private static final long SLOWEST_NANOS_PER_BYTE = 1_000_000;

    private final InputStream body;
    private final long declaredBytes;
    private final HeapPermits permits;
    private final long mostNanosBehind;
    private long bytes;
    private long nanosBehind;
    private boolean hasPermit;

    /** While it has a permit, the body may fall behind 1 kB a second by at most {@code longestBehind}. */
    UploadBody(InputStream body, long declaredBytes, HeapPermits permits, Duration longestBehind) {
        requireWithinLimit(declaredBytes);
        this.body = body;
        this.declaredBytes = declaredBytes;
        this.permits = permits;
        mostNanosBehind = longestBehind.toNanos();
    }

    /** Reads far enough for {@link #isLarge} to be known, and returns a stream of the whole body. */
    InputStream readAhead() throws IOException {
        if (declaredBytes >= 0 && declaredBytes <= SMALL_BYTES) {
            return this;
        }
        byte[] beginning = readNBytes(SMALL_BYTES + 1);
        PushbackInputStream whole = new PushbackInputStream(this, SMALL_BYTES + 1);
        whole.unread(beginning);
        return whole;
    }

    /** Takes the permit now. Even a small workbook needs one, since it may unpack to much more. */
    void treatAsLarge() {
        if (!hasPermit) {
            permits.take(1);
            hasPermit = true;
        }
    }

    boolean isLarge() {
        return hasPermit;
    }

    @Override
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) {
        long asked = System.nanoTime();
        int count = receive(into, offset, length);
        if (count > 0) {
            bytes += count;
            requireWithinLimit(bytes);
            if (hasPermit) {
                requirePace(count, System.nanoTime() - asked);
            } else if (bytes > SMALL_BYTES) {
                treatAsLarge();
            }
        }
        return count;
    }

    /**
     * Other uploads may be waiting for the permit, so time gained by a fast start cannot be spent on stalling later.
     */
    private void requirePace(int count, long nanos) {
        nanosBehind = Math.max(0, nanosBehind + nanos - count * SLOWEST_NANOS_PER_BYTE);
        if (nanosBehind > mostNanosBehind) {
            throw new Problem(
                    ErrorCode.REQUEST_TIMEOUT,
                    "The body fell behind 1 kB a second, so nothing was stored. Write it to a file, then send that.");
        }
    }

    private int receive(byte[] into, int offset, int length) {
        try {
            return body.read(into, offset, length);
        } catch (IOException e) {
            throw NestedExceptionUtils.getMostSpecificCause(e) instanceof SocketTimeoutException
                    ? cutOff(ErrorCode.REQUEST_TIMEOUT, "came too slowly")
                    : cutOff(ErrorCode.INVALID_REQUEST, "broke off before its end");
        }
    }

    private static Problem cutOff(ErrorCode code, String cause) {
        return new Problem(code, "The body " + cause + ", so nothing was stored. Send it again.");
    }

    static HeapPermits permits(int count, Duration timeout) {
        return new HeapPermits(
                count,
                timeout,
                ErrorCode.TOO_MANY_UPLOADS,
                "Too many large uploads are under way. Send this one again, or raise sluice.max-uploads.");
    }

    private static void requireWithinLimit(long bytes) {
        if (bytes > MAX_BYTES) {
            throw Problem.tooLarge("The body must be at most 2 GiB. Split it into several batches.");
        }
    }

    @Override
    public void close() {
        if (hasPermit) {
            hasPermit = false;
            permits.giveBack(1);
        }
    }
}
