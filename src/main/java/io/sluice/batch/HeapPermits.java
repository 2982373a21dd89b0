package io.sluice.batch;

import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;
import io.sluice.web.tomcat.RequestPermits;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Limits the heap that uploads or exports use together. Requests get their permits in order of arrival. */
final class HeapPermits {
    /** A request that waits here holds one of the {@link RequestPermits}, which other requests need too. */
    private static final int MOST_WAITING = Math.min(512, RequestPermits.COUNT / 2);

    private final Semaphore permits;
    private final Duration timeout;
    private final ErrorCode code;
    private final String detail;

    /** A request that cannot have its permits within {@code timeout} gets a 429 with that code and detail. */
    HeapPermits(int permits, Duration timeout, ErrorCode code, String detail) {
        this.permits = new Semaphore(permits, true);
        this.timeout = timeout;
        this.code = code;
        this.detail = detail;
    }

    void take(int wanted) {
        try {
            if (permits.getQueueLength() < MOST_WAITING
                    && permits.tryAcquire(wanted, timeout.toNanos(), TimeUnit.NANOSECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new Problem(code, detail);
    }

    /** Waits without a timeout. For a request whose answer has begun, so that it is too late to refuse it. */
    void takeAgain(int wanted) {
        permits.acquireUninterruptibly(wanted);
    }

    void giveBack(int taken) {
        permits.release(taken);
    }
}
