package io.sluice.queue;

import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;
import io.sluice.json.Json;
import io.sluice.store.Roster;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A pool's row in memory, and what follows from it. Only {@link PoolTransitions} changes it. */
public final class PoolRow {
    public static final String DEFAULT = "default";
    public static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,63}");

    public final String name;

    /** Counts the pools in the order that they were made, to deal them out to the replicas. */
    final long ordinal;

    final Map<BatchState, Long> batches = new EnumMap<>(BatchState.class);

    /** Until when each origin that sent Retry-After is left alone. */
    final Map<String, Long> closedOrigins = new TreeMap<>();

    final Set<String> sideLanes = new TreeSet<>();

    PoolSettings settings;
    boolean paused;
    boolean deleted;
    boolean needsStep;
    boolean cooling;
    boolean hasSlotClaims;
    boolean hasPermits;
    long runner;
    long version;
    long backoffResets;
    long wakeAt = Moment.NEVER;
    long pacedUntil;
    long pacedBeforeMove;
    long permitTick;
    int batchSlots;
    PermitBackoff permitBackoff = PermitBackoff.NONE;
    Health health = Health.OK;
    long healthSince = Moment.NEVER;
    FailureTally tally = FailureTally.NONE;

    // Sums over its batches. Items that are claimed ahead count as running, but not as within their batch's cap.
    long queued;
    long running;
    long withinCaps;
    long confirming;
    long unknown;

    @Nullable
    String configurationDigest;

    @Nullable
    Long probeFor;

    @Nullable
    Integer throttledTo;

    @Nullable
    WaitingOn waitingOn;

    @Nullable
    String healthReason;

    PoolRow(String name, long ordinal, PoolSettings settings) {
        this.name = name;
        this.ordinal = ordinal;
        this.settings = settings;
    }

    public static PoolRow require(@Nullable PoolRow pool, String name) {
        if (pool == null || pool.deleted) {
            throw notFound(name);
        }
        return pool;
    }

    public static Problem notFound(String name) {
        return new Problem(
                ErrorCode.POOL_NOT_FOUND,
                "There is no pool \"%s\". An admin makes one with PUT /pools/{name}.".formatted(name));
    }

    public void requireIdle(String consequence) {
        if (unfinished() > 0) {
            throw new Problem(
                    ErrorCode.POOL_BUSY,
                    "The pool \"%s\" has %d unfinished items, %s".formatted(name, unfinished(), consequence));
        }
    }

    public PoolSettings settings() {
        return settings;
    }

    public boolean isPaused() {
        return paused;
    }

    public boolean isDeleted() {
        return deleted;
    }

    public boolean needsStep() {
        return needsStep;
    }

    /** Whether any of its slots may be cooling down. */
    public boolean isCooling() {
        return cooling;
    }

    /** Whether any inquiry or probe may hold one of its slots. */
    public boolean hasSlotClaims() {
        return hasSlotClaims;
    }

    /** Whether any permit may be held, cooling down or waited for. */
    public boolean hasPermits() {
        return hasPermits;
    }

    /** Whether a pause or a closed window stops all calls of its batches. */
    public boolean isStopped(long now) {
        return paused || settings.shareAt(now).isClosed();
    }

    /** Whether it is the default pool without a function, whose slots many backends share. */
    public boolean servesManyBackends() {
        return name.equals(DEFAULT) && settings.function() == null;
    }

    /** The id of the one replica that may claim its items, or 0. */
    public long runner() {
        return runner;
    }

    /** The replica that ought to run it, or 0 if none is serving. */
    public long runnerAmong(Roster roster) {
        List<Long> serving = roster.serving();
        return serving.isEmpty() ? 0 : serving.get((int) (ordinal % serving.size()));
    }

    /** Rises with each change that makes unsent claims void. */
    public long version() {
        return version;
    }

    public long backoffResets() {
        return backoffResets;
    }

    /** The latest time at which its runner may have sent a call. A new runner keeps to the rate from then. */
    public long pacedUntil() {
        return pacedUntil;
    }

    /** What {@link #pacedUntil} was when it last moved. A runner that gets it back knows only its own calls. */
    public long pacedBeforeMove() {
        return pacedBeforeMove;
    }

    /** When the last permit took its tick of the rate. */
    public long permitTick() {
        return permitTick;
    }

    /**
     * The most slots that its batches can take before the next step, on all replicas, cooling ones included. The
     * other slots can be given to permits without asking the runner.
     */
    public int batchSlots() {
        return batchSlots;
    }

    public PermitBackoff permitBackoff() {
        return permitBackoff;
    }

    public @Nullable WaitingOn waitingOn() {
        return waitingOn;
    }

    /** A batch that was just resumed or retried, so that its backend should be probed at once. */
    public @Nullable Long probeFor() {
        return probeFor;
    }

    public List<String> closedOrigins(long now) {
        return closedOrigins.keySet().stream()
                .filter(origin -> closedOrigins.getOrDefault(origin, 0L) > now)
                .toList();
    }

    /** When its next retry, cooldown or Retry-After falls due. */
    public long nextWake() {
        return closedOrigins.values().stream().reduce(wakeAt, Math::min);
    }

    public FailureTally tally() {
        return tally;
    }

    public long queued() {
        return queued;
    }

    public long running() {
        return running;
    }

    /** How many items wait to be sent, or to be asked about. */
    public long waiting() {
        return queued + confirming;
    }

    public long unfinished() {
        return waiting() + running;
    }

    public long batches(BatchState state) {
        return batches.getOrDefault(state, 0L);
    }

    public long activeBatches() {
        return BatchState.ACTIVE.stream().mapToLong(this::batches).sum();
    }

    /** About how many calls are under way. Items that are claimed ahead, beyond the caps, have not been sent yet. */
    public int calls() {
        return (int) Math.min(withinCaps, batchSlots);
    }

    /** For Sluice's own checks, which need neither its permits nor its function. */
    public Pool view(long now) {
        return view(now, 0, null);
    }

    /** {@code function} is the pool's function as the caller may see it. */
    public Pool view(long now, int permits, @Nullable Json function) {
        long closedUntil = closedOrigins.values().stream().reduce(now, Math::max);
        int allowed =
                permitBackoff.applyTo(new BatchShare(settings.limit(), 0), now).limit();
        return new Pool(
                name,
                settings.limit(),
                settings.queueCapacity(),
                settings.rateText(),
                settings.reserve(),
                settings.maxPermits(),
                settings.timetable().zone(),
                settings.timetable().windows(),
                function,
                settings.file().equals(FileSettings.NONE) ? null : settings.file(),
                settings.keys().template(),
                settings.keys().retentionText(),
                calls(),
                permits,
                queued + running - calls(),
                confirming,
                unknown,
                paused,
                settings.shareAt(now).limit(),
                Moment.instant(settings.nextChange(now)),
                throttledTo == null || unfinished() == 0 ? allowed : Math.min(throttledTo, allowed),
                Moment.instant(closedUntil > now ? closedUntil : null),
                queued == 0 ? null : shownWaitingOn(now),
                health,
                healthReason,
                Moment.instant(healthSince));
    }

    private @Nullable WaitingOn shownWaitingOn(long now) {
        if (paused) {
            return WaitingOn.PAUSED;
        } else if (settings.shareAt(now).isClosed()) {
            return WaitingOn.WINDOW;
        }
        return runner == 0 ? WaitingOn.REPLICA : waitingOn;
    }
}
