package io.sluice.batch;

import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;
import io.sluice.web.tomcat.RequestTurns;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** A share of the heap that requests of one kind take from, in order of arrival, so that no crowd can exhaust it. */
final class Allowance {
    /** Each holds one of the server's turns, and other requests need those too. */
    private static final int MOST_WAITING = Math.min(512, RequestTurns.COUNT / 2);

    private final Semaphore units;
    private final Duration patience;
    private final ErrorCode code;
    private final String detail;

    /** A request that cannot have its units within {@code patience} gets a 429 with that code and detail. */
    Allowance(int units, Duration patience, ErrorCode code, String detail) {
        this.units = new Semaphore(units, true);
        this.patience = patience;
        this.code = code;
        this.detail = detail;
    }

    void take(int wanted) {
        try {
            if (units.getQueueLength() < MOST_WAITING
                    && units.tryAcquire(wanted, patience.toNanos(), TimeUnit.NANOSECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new Problem(code, detail);
    }

    /** For a request whose answer has begun, and which a refusal would break off. */
    void takeAgain(int wanted) {
        units.acquireUninterruptibly(wanted);
    }

    void giveBack(int taken) {
        units.release(taken);
    }
}
