package io.sluice.pool;

import io.sluice.web.Problem;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/** A working copy of a pool's row. The migration describes the columns. */
final class PoolRow {
    static final String DEFAULT = "default";
    static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,63}");

    final String name;
    final long seat;
    PoolSettings settings;

    @Nullable
    String configured;

    boolean paused;
    boolean deleted;

    long runner;
    long version;
    boolean needsStep;
    long wakeAt = Times.NEVER;
    boolean resting;
    final Set<String> sideLanes = new TreeSet<>();
    long pacedUntil;

    /** Until when each origin that sent Retry-After is left alone. */
    final Map<String, Long> closedOrigins = new TreeMap<>();

    long backoffResets;

    @Nullable
    Long probeFor;

    int slots;

    @Nullable
    Integer throttledTo;

    @Nullable
    WaitingOn waitingOn;

    long queued;
    long running;
    long withinCaps;
    long unknown;
    final Map<BatchState, Long> batches = new EnumMap<>(BatchState.class);

    PoolRow(String name, long seat, PoolSettings settings) {
        this.name = name;
        this.seat = seat;
        this.settings = settings;
    }

    static PoolRow require(@Nullable PoolRow pool, String name) {
        if (pool == null || pool.deleted) {
            throw new Problem(
                    HttpStatus.NOT_FOUND,
                    "pool-not-found",
                    "There is no pool \"%s\". An admin makes one with PUT /pools/{name}.".formatted(name));
        }
        return pool;
    }

    /** Whether it serves whatever backends its callers bring, rather than being one backend's budget. */
    boolean isShared() {
        return name.equals(DEFAULT) && settings.function() == null;
    }

    /** When time alone may next give it something to do. */
    long nextWake() {
        long next = wakeAt;
        for (long until : closedOrigins.values()) {
            next = Math.min(next, until);
        }
        return next;
    }

    long unfinished() {
        return queued + running;
    }

    long batches(BatchState state) {
        return batches.getOrDefault(state, 0L);
    }

    long activeBatches() {
        return BatchState.ACTIVE.stream().mapToLong(this::batches).sum();
    }

    /** Adds a batch to the sums, or with a sign of -1 takes it out. */
    void count(BatchRow batch, int sign) {
        BatchState state = batch.state();
        if (state != null) {
            Batch.Counts counts = batch.counts();
            queued += (long) sign * counts.queued();
            running += (long) sign * counts.running();
            withinCaps += (long) sign * Math.min(counts.running(), batch.slots);
            unknown += (long) sign * counts.unknown();
            batches.merge(state, (long) sign, Long::sum);
        }
    }

    /** Makes the runners give back the claims that they have not yet sent. */
    void voidUnsentClaims() {
        version++;
        needsStep = true;
    }

    /** Someone may have mended that batch's backend, so its next probe need not wait. */
    void probeSoon(BatchRow batch) {
        if (throttledTo != null) {
            probeFor = batch.number();
        }
    }

    void clearBackoff() {
        closedOrigins.clear();
        backoffResets++;
        throttledTo = null;
    }

    Pool view(long now) {
        // Claims beyond the slots were made ahead of need, so to a caller they are still queued.
        long calls = Math.min(withinCaps, slots);
        Rate rate = settings.rate();
        boolean idle = unfinished() == 0;
        return new Pool(
                name,
                settings.limit(),
                settings.queueCapacity(),
                rate == null ? null : rate.text(),
                settings.function(),
                calls,
                unfinished() - calls,
                unknown,
                paused,
                throttledTo == null || idle ? settings.limit() : Math.min(throttledTo, settings.limit()),
                Times.instant(closedOrigins.values().stream()
                        .filter(until -> until > now)
                        .max(Long::compare)
                        .orElse(null)),
                queued == 0 ? null : paused ? WaitingOn.PAUSED : runner == 0 ? WaitingOn.REPLICA : waitingOn);
    }
}
