package io.sluice.faults.soak;

import io.sluice.faults.Grant;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** What a client asks of a lock. {@code maxHolders} is 1 for an exclusive one. */
record LockWish(List<String> keys, int maxHolders, Duration waits, Duration holdAtLeast) {
    static final Duration TTL = Duration.ofSeconds(2);

    static LockWish draw(Random random) {
        String kind = random.nextInt(30) == 0 ? Keys.VAULT : random.nextInt(5) == 0 ? Keys.ACCOUNT : Keys.JOB;
        int style = random.nextInt(10);
        return new LockWish(
                Stream.generate(() -> Keys.any(kind, random))
                        .limit(style == 0 ? 3 : 1)
                        .distinct()
                        .toList(),
                style > 6 ? random.nextInt(2, 5) : 1,
                Duration.ofMillis(random.nextInt(4) == 0 ? 0 : random.nextInt(1_500)),
                Duration.ofMillis(random.nextInt(30) == 0 ? random.nextInt(600) : 0));
    }

    static LockWish atOnce(String key) {
        return new LockWish(List.of(key), 1, Duration.ZERO, Duration.ZERO);
    }

    /** {@code usedUntil} is when the holder let go, or could no longer count on its lease. */
    List<Grant> granted(long fence, long asked, long answered, long usedUntil) {
        long heldUntil = Math.max(usedUntil, asked + holdAtLeast.toNanos());
        return keys.stream()
                .map(key -> new Grant(key, fence, maxHolders, asked, answered, heldUntil))
                .toList();
    }

    String path() {
        return keys.size() == 1 ? "/locks/" + keys.getFirst() : "/locks";
    }

    Request request(String lease, Duration ttl) {
        String several = keys.size() == 1 ? "" : ", \"keys\": [\"" + String.join("\", \"", keys) + "\"]";
        String shared = maxHolders == 1 ? "" : ", \"mode\": \"shared\", \"maxHolders\": " + maxHolders;
        String body = "{\"lease\": \"%s\", \"ttl\": \"%s\", \"wait\": \"%s\", \"holdAtLeast\": \"%s\"%s%s}"
                .formatted(lease, ttl, waits, holdAtLeast, several, shared);
        return Request.post(path(), body).waiting(waits);
    }
}
