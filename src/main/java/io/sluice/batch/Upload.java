package io.sluice.batch;

import io.sluice.web.Durations;
import io.sluice.web.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.http.HttpStatus;

/**
 * A request's body, held to a size. Once it proves large it needs one of a few turns, which it keeps until
 * it is closed; that bounds the heap however many uploads there are.
 */
final class Upload extends InputStream {
    static final long MAX_BYTES = 2L << 30;

    private static final int SMALL_BYTES = 16 * 1024;

    private final InputStream body;
    private final Semaphore turns;
    private final Duration patience;
    private long bytes;
    private boolean hasTurn;

    /** {@code patience} is how long it may wait for a turn. */
    Upload(InputStream body, long declaredBytes, Semaphore turns, Duration patience) {
        requireWithinLimit(declaredBytes);
        this.body = body;
        this.turns = turns;
        this.patience = patience;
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
                takeTurn();
            }
        }
        return count;
    }

    private int receive(byte[] into, int offset, int length) {
        try {
            return body.read(into, offset, length);
        } catch (IOException e) {
            throw NestedExceptionUtils.getMostSpecificCause(e) instanceof SocketTimeoutException
                    ? tooSlow()
                    : Problem.badRequest("The body broke off before its end, so nothing was stored. Send it again.");
        }
    }

    private void takeTurn() {
        try {
            hasTurn = turns.tryAcquire(patience.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (!hasTurn) {
            throw new Problem(
                            HttpStatus.TOO_MANY_REQUESTS,
                            "too-many-uploads",
                            "Other large uploads kept this one waiting for %s. Send it again, or raise sluice.max-uploads."
                                    .formatted(Durations.format(patience)))
                    .retryAfter(Duration.ofSeconds(5));
        }
    }

    private static void requireWithinLimit(long bytes) {
        if (bytes > MAX_BYTES) {
            throw Problem.tooLarge("The body must be at most 2 GiB. Split it into several batches.");
        }
    }

    private static Problem tooSlow() {
        return new Problem(
                HttpStatus.REQUEST_TIMEOUT,
                "upload-too-slow",
                "The body came too slowly, so nothing was stored. Write it to a file, then send that.");
    }

    @Override
    public void close() {
        if (hasTurn) {
            hasTurn = false;
            turns.release();
        }
    }
}
