package io.sluice.faults.soak;

import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import tools.jackson.databind.json.JsonMapper;

/**
 * A batch as its sender means it.
 *
 * @param name also its Idempotency-Key
 * @param file the CSV, or null if the items are sent as JSON
 */
record Upload(String name, PoolPlan pool, List<Payment> payments, String file, Terms terms) {
    /** {@code account} is the lock key, if the batch has one. */
    record Payment(String reference, String account) {}

    /**
     * @param maxHolders 0 without a lockKey, and 1 if that is exclusive
     * @param expiresAt a {@link System#nanoTime()}, or {@link #NEVER}
     */
    record Terms(int concurrency, int maxHolders, boolean ordered, long expiresAt, boolean callback) {
        static final long NEVER = Long.MAX_VALUE;

        static Terms draw(PoolPlan pool, Random random) {
            int maxHolders = pool.lockKeys() == null ? 0 : new int[] {0, 0, 1, 1, 1, 2, 3}[random.nextInt(7)];
            return new Terms(
                    random.nextInt(1, 7),
                    maxHolders,
                    maxHolders == 1 && random.nextInt(4) > 0,
                    random.nextInt(8) == 0 ? System.nanoTime() + random.nextLong(500, 4_000) * 1_000_000 : NEVER,
                    random.nextInt(3) == 0);
        }
    }

    static Upload draw(PoolPlan pool, Random random) {
        String name = newName(pool, random);
        int size = random.nextInt(
                1,
                switch (pool.kind()) {
                    case SLOW, COMMAND -> 10;
                    case PLAIN -> pool.budget().perSecond() == 0 ? 150 : 30;
                    default -> 50;
                });
        List<Payment> payments = IntStream.range(0, size)
                .mapToObj(index -> new Payment(
                        "%s-%02d".formatted(name, index),
                        Keys.any(pool.lockKeys() == null ? Keys.ACCOUNT : pool.lockKeys(), random)))
                .toList();
        String file = pool.kind() == PoolPlan.Kind.FILES ? fileOf(payments) : null;
        return new Upload(name, pool, payments, file, Terms.draw(pool, random));
    }

    /** Another batch for the same pool, under a name and an Idempotency-Key of its own. */
    Upload another(List<Payment> rows, String text, Random random) {
        return new Upload(newName(pool, random), pool, rows, text, Terms.draw(pool, random));
    }

    static String fileOf(List<Payment> payments) {
        return payments.stream()
                .map(payment -> payment.reference() + "," + payment.account() + ",12.50\n")
                .collect(joining("", "reference,account,amount\n", ""));
    }

    private static String newName(PoolPlan pool, Random random) {
        return "%s-%012x".formatted(pool.name(), random.nextLong(1L << 48));
    }

    /** Make it once: a repeat must have the same bytes, and the expiry is converted by the present time. */
    Request request(String callbackUrl) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("pool", pool.name());
        fields.put("name", name);
        fields.put("concurrency", terms.concurrency());
        if (terms.maxHolders() > 0) {
            fields.put("lockKey", "{account}");
            fields.putAll(
                    terms.maxHolders() == 1
                            ? Map.of("ordered", terms.ordered())
                            : Map.of("lockHolders", terms.maxHolders()));
        }
        if (terms.expiresAt() != Terms.NEVER) {
            fields.put(
                    "expiresAt",
                    Instant.now()
                            .plusNanos(terms.expiresAt() - System.nanoTime())
                            .toString());
        }
        if (terms.callback()) {
            fields.put("callbackUrl", callbackUrl);
        }
        if (file == null) {
            fields.put("items", payments);
            return Request.post("/batches", JsonMapper.shared().writeValueAsString(fields))
                    .with("Idempotency-Key", name);
        }
        String query = fields.entrySet().stream().map(Object::toString).collect(joining("&"));
        return Request.post("/batches?" + query, file)
                .with("Content-Type", "text/csv")
                .with("Idempotency-Key", name);
    }
}
