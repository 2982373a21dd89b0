package io.sluice.pool.health;

import io.sluice.common.Phased;
import io.sluice.dispatch.BackendCalls;
import io.sluice.dispatch.Runners;
import io.sluice.function.Task;
import io.sluice.function.run.Functions;
import io.sluice.json.Json;
import io.sluice.queue.Event;
import io.sluice.queue.Health;
import io.sluice.queue.Pool;
import io.sluice.queue.PoolRow;
import io.sluice.queue.PoolTable;
import io.sluice.queue.QueueStore;
import io.sluice.queue.QueueTx;
import io.sluice.queue.WaitingOn;
import io.sluice.store.Chores;
import io.sluice.store.Micros;
import io.sluice.store.Replicas;
import io.sluice.store.Sql;
import io.sluice.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Judges the pools that this replica runs, every second, and stores a verdict that has changed. So every replica shows
 * the same one, and a healthy pool costs no write.
 */
@Component
final class HealthChecks extends Phased {
    /** A pool does not get better sooner than this after its last change. */
    private static final Duration SHORTEST_SPELL = Duration.ofSeconds(5);

    private final Store store;
    private final QueueStore queues;
    private final Replicas replicas;
    private final Runners runners;
    private final Functions functions;
    private final Chores chores;
    private final Map<String, HealthMemory> memories = new ConcurrentHashMap<>();

    private record Change(String pool, PoolRule.Verdict verdict, List<BackendHealth> backends) {}

    HealthChecks(
            Store store, QueueStore queues, Replicas replicas, Runners runners, Functions functions, Chores chores) {
        super(POOLS);
        this.store = store;
        this.queues = queues;
        this.replicas = replicas;
        this.runners = runners;
        this.functions = functions;
        this.chores = chores;
    }

    @Scheduled(fixedRate = 1_000)
    void check() {
        if (running && replicas.self().isLive()) {
            chores.runOnce(
                    "judge the pools' health",
                    () -> judge(replicas.self().id(), runners.backendCalls(), System.nanoTime()));
        }
    }

    /** {@code nanos} is the time on the runner's clock. */
    void judge(long replica, Map<String, List<BackendCalls>> calls, long nanos) {
        List<Change> changes = store.read(sql -> findChanges(sql, replica, calls, nanos));
        if (!changes.isEmpty()) {
            queues.writeSlice(queue -> write(queue, replica, changes));
        }
    }

    private List<Change> findChanges(Sql sql, long replica, Map<String, List<BackendCalls>> calls, long nanos) {
        long now = store.now();
        Set<String> names = new HashSet<>(HealthTable.inQuestion(sql, replica, now));
        calls.forEach((pool, backends) -> {
            if (backends.stream().anyMatch(BackendRule::deservesALook)) {
                names.add(pool);
            }
        });
        memories.entrySet()
                .removeIf(memory -> !names.contains(memory.getKey())
                        && (memory.getValue().isEmpty() || !calls.containsKey(memory.getKey())));
        names.addAll(memories.keySet());
        Map<String, List<BackendHealth>> stored = HealthTable.backends(sql, names);
        Map<String, String> selfPaused = HealthTable.selfPaused(sql, names);
        List<Change> changes = new ArrayList<>();
        for (PoolRow row : PoolTable.named(sql, names)) {
            Pool pool = row.view(now);
            List<BackendHealth> before = stored.getOrDefault(row.name, List.of());
            List<BackendCalls> seen = calls.getOrDefault(row.name, List.of());
            List<BackendHealth> backends = memories.computeIfAbsent(row.name, _ -> new HealthMemory(nanos))
                    .judge(before, seen, work(row, pool.waitingOn(), now), nanos);
            PoolRule.Verdict verdict = PoolRule.judge(
                    pool.health(),
                    new PoolRule.Facts(backends, pool.unknown(), row.tally().at(now), selfPaused.get(row.name)));
            if (isRunBy(row, replica) && isDue(pool, verdict, !backends.equals(before), Micros.toInstant(now))) {
                changes.add(new Change(
                        row.name,
                        BackendRule.lapsed(before, backends, seen) ? verdict.afterLapse() : verdict,
                        backends));
            }
        }
        return changes;
    }

    private Work work(PoolRow pool, @Nullable WaitingOn waitingOn, long now) {
        Json function = pool.settings().function();
        Task task = function == null ? null : functions.storedIfReady(function);
        return new Work(
                Work.State.of(pool.unfinished() > 0, waitingOn),
                Duration.ofNanos(pool.settings().shareAt(now).interval()),
                task == null ? null : task.backend(),
                pool.closedOrigins(now));
    }

    private static boolean isDue(Pool pool, PoolRule.Verdict verdict, boolean backendsChanged, Instant now) {
        Instant since = pool.healthSince();
        if (since == null) {
            return true;
        }
        // The difference is negative if the clock has been set back.
        boolean tooSoon = pool.health().isWorseThan(verdict.health())
                && Duration.between(since, now).abs().compareTo(SHORTEST_SPELL) < 0;
        return !tooSoon && (backendsChanged || !Objects.equals(pool.healthReason(), verdict.reason()));
    }

    private static boolean write(QueueTx queue, long replica, List<Change> changes) {
        changes.forEach(change -> queue.wantPool(change.pool()));
        for (Change change : changes) {
            PoolRow pool = queue.findPool(change.pool());
            if (pool != null && isRunBy(pool, replica)) {
                Health before = pool.view(queue.tx.now()).health();
                PoolRule.Verdict verdict = change.verdict();
                queue.change(
                        pool,
                        it -> it.setHealth(verdict.health(), verdict.reason(), HealthTable.stored(change.backends())));
                if (verdict.health() != before) {
                    queue.report(new Event.HealthChanged(pool.name, before, verdict.health(), verdict.summary()));
                }
            }
        }
        return true;
    }

    private static boolean isRunBy(PoolRow pool, long replica) {
        return pool.runner() == replica && !pool.isDeleted();
    }
}
