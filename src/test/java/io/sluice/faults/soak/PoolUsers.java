package io.sluice.faults.soak;

import io.sluice.faults.Timing;
import java.time.Duration;
import java.util.Random;
import java.util.UUID;

/** Those who deal with a pool as a whole: its operator, and services that take permits from it. */
record PoolUsers(Balancer sluice, Ledger ledger, PoolPlan pool) {
    private static final Duration TTL = Duration.ofSeconds(2);
    private static final Duration WAIT = Duration.ofSeconds(1);

    void operate(Random random) {
        Timing.pause(Duration.ofMillis(random.nextInt(1_000, 6_000)));
        if (random.nextInt(12) == 0) {
            ledger.pauses.get(pool.name()).change(0, sluice.ask(Request.post(pool.path() + "/pause", ""), 200));
            Timing.pause(Duration.ofMillis(random.nextInt(4_000)));
        } else if (random.nextInt(3) == 0) {
            int limit = random.nextInt(2, pool.budget().limit() + 1);
            Asked asked = sluice.ask(Request.patch(pool.path(), "{\"limit\": " + limit + "}"), 200);
            ledger.limits.get(pool.name()).change(limit, asked);
        }
        resume();
    }

    /** This also ends a back-off, which could otherwise keep the pool idle for a minute. */
    void resume() {
        Asked asked = sluice.ask(Request.post(pool.path() + "/resume", ""), 200);
        ledger.pauses.get(pool.name()).change(Integer.MAX_VALUE, asked);
    }

    /** A holder that vanishes leaves the bank at work until its permit has expired and cooled down. */
    void callUnderAPermit(Random random) {
        String path = pool.path() + "/permits";
        String lease = new UUID(random.nextLong(), random.nextLong()).toString();
        String body = "{\"lease\": \"%s\", \"ttl\": \"%s\", \"wait\": \"%s\"}".formatted(lease, TTL, WAIT);
        Asked asked = sluice.ask(Request.post(path, body).waiting(WAIT), 201, 429);
        long expiry = asked.at() + TTL.toNanos();
        if (asked.status() == 201) {
            boolean vanishes = random.nextInt(60) == 0;
            Timing.pause(Duration.ofMillis(random.nextInt(15, 200)));
            long ended = vanishes ? expiry + PoolPlan.COOLDOWN.toNanos() : Math.min(System.nanoTime(), expiry);
            if (asked.answered() < expiry) {
                ledger.permits.add(new Ledger.Permit(pool.name(), lease, asked.at(), asked.answered(), ended));
            }
            if (!vanishes) {
                sluice.ask(Request.delete(path + "?status=200").with("Lease-Id", lease), 204, 409);
            }
        }
        Timing.pause(Duration.ofMillis(random.nextInt(600)));
    }
}
