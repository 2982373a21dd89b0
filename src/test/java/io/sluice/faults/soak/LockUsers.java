package io.sluice.faults.soak;

import static io.sluice.faults.soak.LockWish.TTL;
import static java.util.stream.Collectors.toSet;

import io.sluice.faults.Timing;
import io.sluice.faults.soak.Ledger.Sighting;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;

/** Clients of locks over plain HTTP. Each of their requests may go to another replica. */
record LockUsers(Balancer sluice, Ledger ledger, Random random) {
    static final String KEPT = "kept-";
    private static final Duration KEPT_FOR = Duration.ofHours(24);
    private static final Duration WATCH = Duration.ofMillis(500);

    /** Mostly holds the lock for a moment. Now and then it renews, or vanishes and lets the lock expire. */
    void contend() {
        LockWish wish = LockWish.draw(random);
        String lease = newLease();
        Asked asked = sluice.ask(wish.request(lease, TTL), 201, 409);
        if (asked.status() == 201) {
            long fence = asked.answer().number("/fence");
            long expiry = asked.at() + TTL.toNanos();
            Timing.pause(Duration.ofMillis(random.nextInt(60)));
            for (int left = random.nextInt(60) == 0 ? 4 : 0; left > 0; left--) {
                Timing.pause(TTL.dividedBy(3));
                expiry = renew(wish, lease, fence, expiry);
            }
            boolean vanishes = random.nextInt(100) == 0;
            long usedUntil = vanishes ? expiry : Math.min(System.nanoTime(), expiry);
            ledger.grants.addAll(wish.granted(fence, asked.at(), asked.answered(), usedUntil));
            if (!vanishes) {
                release(wish, lease, fence, expiry);
            }
        }
        Timing.pause(Duration.ofMillis(random.nextInt(200)));
    }

    private long renew(LockWish wish, String lease, long fence, long expiry) {
        Asked asked = sluice.ask(Request.patch(wish.path(), "").with("Lease-Id", lease), 200, 409);
        if (asked.status() == 409 && asked.answered() < expiry) {
            ledger.lostEarly.put(fence, asked.answered());
        }
        // After a try that got no answer, a late repeat of the acquire may have made a new grant under this lease.
        boolean renewed = asked.status() == 200 && asked.answer().number("/fence") == fence;
        return renewed ? asked.at() + TTL.toNanos() : expiry;
    }

    private Asked release(LockWish wish, String lease, long fence, long expiry) {
        Asked asked = sluice.ask(Request.delete(wish.path()).with("Lease-Id", lease), 204, 409);
        if (asked.status() == 409 && asked.once() && asked.answered() < expiry) {
            ledger.lostEarly.put(fence, asked.answered());
        }
        if (wish.holdAtLeast().isZero()) {
            ledger.released.put(fence, asked.answered());
        }
        return asked;
    }

    /**
     * Uses a key that nobody else knows, so that every answer can be foretold: a replica that decides on rows which
     * another has changed since gives a wrong one. It ends when a try goes unanswered, which could still take the key.
     */
    void useAKeyAlone() {
        LockWish wish = LockWish.atOnce("alone-" + newLease());
        String key = wish.keys().getFirst();
        for (int round = 0; round < 20; round++) {
            String lease = newLease();
            Asked taken = sluice.ask(wish.request(lease, TTL), 201, 409);
            if (taken.status() == 409) {
                ledger.surprise("The free key %s was refused".formatted(key), key);
                return;
            }
            long fence = taken.answer().number("/fence");
            long expiry = taken.at() + TTL.toNanos();
            Asked second = sluice.ask(wish.request(newLease(), TTL), 201, 409);
            if (second.status() == 201) {
                long other = second.answer().number("/fence");
                ledger.grants.addAll(wish.granted(other, second.at(), second.answered(), second.at() + TTL.toNanos()));
            }
            look(key);
            ledger.grants.addAll(
                    wish.granted(fence, taken.at(), taken.answered(), Math.min(System.nanoTime(), expiry)));
            Asked released = release(wish, lease, fence, expiry);
            look(key);
            if (!taken.once() || !second.once() || !released.once() || second.status() == 201) {
                return;
            }
            Timing.pause(Duration.ofMillis(random.nextInt(200)));
        }
    }

    /** Takes a lock that must still be held when the soak ends. */
    void keep() {
        LockWish wish = LockWish.atOnce(KEPT + newLease());
        Asked asked = sluice.ask(wish.request(newLease(), KEPT_FOR), 201);
        long fence = asked.answer().number("/fence");
        ledger.grants.addAll(wish.granted(fence, asked.at(), asked.answered(), asked.at() + KEPT_FOR.toNanos()));
        Timing.pause(Duration.ofMillis(random.nextInt(800)));
    }

    void watch() {
        String key = Keys.any(random.nextBoolean() ? Keys.JOB : Keys.ACCOUNT, random);
        long fence = look(key).stream().findAny().orElse(0L);
        note(
                key,
                Request.get("/locks/%s?wait=%s&fence=%d".formatted(key, WATCH, fence))
                        .waiting(WATCH));
        Timing.pause(Duration.ofMillis(random.nextInt(200)));
    }

    /** Leaves alone the keys of batch items, whose calls would go on beside the next holder. */
    void force() {
        Timing.pause(Duration.ofMillis(random.nextInt(2_000)));
        String key = Keys.any(Keys.JOB, random);
        for (long fence : List.copyOf(look(key))) {
            ledger.forced.putIfAbsent(fence, System.nanoTime());
            Asked asked = sluice.ask(Request.delete("/locks/" + key + "?force=true&fence=" + fence), 204, 404);
            ledger.released.merge(fence, asked.answered(), Math::min);
        }
    }

    /** The fences that hold the key. */
    Set<Long> look(String key) {
        return note(key, Request.get("/locks/" + key));
    }

    private Set<Long> note(String key, Request request) {
        Asked asked = sluice.ask(request, 200, 404);
        Set<Long> fences = asked.status() == 404
                ? Set.of()
                : asked.answer()
                        .json()
                        .get("holders")
                        .valueStream()
                        .map(holder -> holder.get("fence").asLong())
                        .collect(toSet());
        ledger.sightings.add(new Sighting(key, fences, asked.at(), asked.answered()));
        return fences;
    }

    private String newLease() {
        return new UUID(random.nextLong(), random.nextLong()).toString();
    }
}
