package io.sluice.batch;

import io.sluice.web.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.http.HttpStatus;

/**
 * A request's body, held to a size. Once it proves large it needs one of a few turns, which it keeps until
 * it is closed; that bounds the heap however many uploads there are.
 */
final class Upload extends InputStream {
    static final long MAX_BYTES = 2L << 30;

    private static final int SMALL_BYTES = 16 * 1024;

    /** The connection failed before the body had ended. */
    static final class CutOff extends Problem {
        CutOff(HttpStatus status, String code, String cause) {
            super(status, code, "The body " + cause + ", so nothing was stored. Send it again.");
        }
    }

    private final InputStream body;
    private final Allowance turns;
    private long bytes;
    private boolean hasTurn;

    Upload(InputStream body, long declaredBytes, Allowance turns) {
        requireWithinLimit(declaredBytes);
        this.body = body;
        this.turns = turns;
    }

    @Override
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) {
        int count = receive(into, offset, length);
        if (count > 0) {
            bytes += count;
            requireWithinLimit(bytes);
            if (bytes > SMALL_BYTES && !hasTurn) {
                turns.take(1);
                hasTurn = true;
            }
        }
        return count;
    }

    private int receive(byte[] into, int offset, int length) {
        try {
            return body.read(into, offset, length);
        } catch (IOException e) {
            throw NestedExceptionUtils.getMostSpecificCause(e) instanceof SocketTimeoutException
                    ? new CutOff(HttpStatus.REQUEST_TIMEOUT, "request-timeout", "came too slowly")
                    : new CutOff(HttpStatus.BAD_REQUEST, "invalid-request", "broke off before its end");
        }
    }

    static Allowance turns(int count, Duration patience) {
        return new Allowance(
                count,
                patience,
                "too-many-uploads",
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
