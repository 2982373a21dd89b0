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
 * A request's body, held to a size. Once it proves large it needs one of a few turns, which it keeps until
 * it is closed; that bounds the heap however many uploads there are.
 */
public final class UploadBody extends InputStream {
    public static final long MAX_BYTES = 2L << 30;

    private static final int SMALL_BYTES = 16 * 1024;
    private static final long SLOWEST_NANOS_PER_BYTE = 1_000_000;

    private final InputStream body;
    private final long declaredBytes;
    private final Allowance turns;
    private final long mostNanosBehind;
    private long bytes;
    private long nanosBehind;
    private boolean hasTurn;

    /** With a turn, it may fall behind the slowest pace by {@code patience}. */
    UploadBody(InputStream body, long declaredBytes, Allowance turns, Duration patience) {
        requireWithinLimit(declaredBytes);
        this.body = body;
        this.declaredBytes = declaredBytes;
        this.turns = turns;
        mostNanosBehind = patience.toNanos();
    }

    /** The whole body, of which enough has been read already to know whether it {@link #isLarge}. */
    InputStream readAhead() throws IOException {
        if (declaredBytes >= 0 && declaredBytes <= SMALL_BYTES) {
            return this;
        }
        byte[] beginning = readNBytes(SMALL_BYTES + 1);
        PushbackInputStream whole = new PushbackInputStream(this, SMALL_BYTES + 1);
        whole.unread(beginning);
        return whole;
    }

    boolean isLarge() {
        return hasTurn;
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
            if (hasTurn) {
                requirePace(count, System.nanoTime() - asked);
            } else if (bytes > SMALL_BYTES) {
                turns.take(1);
                hasTurn = true;
            }
        }
        return count;
    }

    /** Others may be waiting for the turn, so here, unlike in the server's own limit, a quick start earns no credit. */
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

    static Allowance turns(int count, Duration patience) {
        return new Allowance(
                count,
                patience,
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
        if (hasTurn) {
            hasTurn = false;
            turns.giveBack(1);
        }
    }
}
