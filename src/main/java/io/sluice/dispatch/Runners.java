package io.sluice.dispatch;

import io.sluice.queue.PoolRow;
import io.sluice.queue.QueueStore;
import io.sluice.store.Chores;
import io.sluice.store.Disk;
import io.sluice.store.Replica;
import io.sluice.store.Replicas;
import io.sluice.store.Signals;
import io.sluice.store.Store;
import io.sluice.store.StoreUnavailableException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.stereotype.Component;

/** This process's runners: makes them as pools need them, wakes them on changes, and drains them at shutdown. */
@Component
public final class Runners implements SmartLifecycle {
    private static final Logger log = LoggerFactory.getLogger(Runners.class);
    private static final String TOPIC = "pool";
    private static final Duration TIME_TO_RECORD = Duration.ofSeconds(15);

    /** Finds the pools that need a step, in case a signal was lost. */
    private static final String POOLS_TO_CHECK = """
            SELECT name, version, due FROM (
                SELECT name, version, running, runner = ? AND (needs_step OR coalesce(wake_at <= ?, FALSE)) AS due
                FROM pools) AS pool
            WHERE due OR running > 0""";

    private final Store store;
    private final Replicas replicas;
    private final Signals signals;
    private final Chores chores;
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(
            1, Thread.ofPlatform().name("pool-timer").daemon().factory(), new ThreadPoolExecutor.DiscardPolicy());
    private final Runner.Tools tools;
    private final Map<Key, Runner> runners = new ConcurrentHashMap<>();
    private volatile boolean running;

    /** A process that was taken for dead joins as a new replica, while its old runners still record their calls. */
    private record Key(String pool, Replica replica) {}

    Runners(
            Store store,
            Replicas replicas,
            Signals signals,
            Chores chores,
            QueueStore queues,
            Steps steps,
            Disk disk,
            PoolMeters meters) {
        this.store = store;
        this.replicas = replicas;
        this.signals = signals;
        this.chores = chores;
        timer.setRemoveOnCancelPolicy(true);
        tools = new Runner.Tools(
                store,
                steps,
                disk,
                meters,
                timer,
                new HeapBudget(Runtime.getRuntime().maxMemory()));
        queues.subscribe(changes -> changes.pools.values().forEach(this::hear));
        signals.subscribe(TOPIC, this::hinted);
    }

    private void hear(PoolRow pool) {
        if (pool.needsStep()) {
            String hint = pool.runner() + " " + pool.name;
            if (!hinted(hint)) {
                signals.send(TOPIC, hint);
            }
        }
    }

    /** Returns whether the hint was for this replica. */
    private boolean hinted(String runnerAndPool) {
        String[] parts = runnerAndPool.split(" ", 2);
        boolean mine = running && Long.parseLong(parts[0]) == replicas.self().id();
        if (mine) {
            wake(parts[1]);
        }
        return mine;
    }

    private void wake(String pool) {
        Key key = new Key(pool, replicas.self());
        while (running) {
            Runner runner = runners.computeIfAbsent(key, _ -> new Runner(pool, key.replica(), tools));
            if (runner.wake()) {
                return;
            }
            runners.remove(key, runner);
        }
    }

    private @Nullable Runner find(String pool) {
        return runners.get(new Key(pool, replicas.self()));
    }

    /** After a change to a pool or batch, waits until no call can start under a claim that was made before it. */
    public void awaitVoidClaims(String pool) {
        Runner runner = find(pool);
        if (runner == null && !store.isShared()) {
            // Only this process could hold a claim.
            return;
        }
        (runner == null ? new CompletableFuture<@Nullable Void>() : runner.nextStep())
                .completeOnTimeout(null, Claim.GOOD_FOR.toNanos(), TimeUnit.NANOSECONDS)
                .join();
    }

    private void beat() {
        runners.forEach((key, runner) -> {
            runner.abortIfCutOff();
            if (runner.closeIfSpent()) {
                runners.remove(key, runner);
            }
        });
        Thread.startVirtualThread(() -> chores.run("look for work", this::poll));
    }

    private boolean poll() {
        record Check(String pool, long version, boolean due) {}
        List<Check> checks = store.read(sql -> sql.list(
                POOLS_TO_CHECK,
                row -> new Check(row.text(), row.number(), row.flag()),
                replicas.self().id(),
                store.now()));
        checks.stream().filter(Check::due).forEach(check -> wake(check.pool()));
        // A runner that no longer runs its pool must still hear of a cancel.
        for (Check check : checks) {
            Runner runner = find(check.pool());
            if (runner != null && !runner.hasSeen(check.version())) {
                runner.wake();
            }
        }
        runners.forEach((key, runner) -> {
            if (!key.replica().equals(replicas.self())) {
                runner.wake();
            }
        });
        return false;
    }

    @Override
    public void start() {
        running = true;
        var _ = timer.scheduleAtFixedRate(this::beat, 0, 1, TimeUnit.SECONDS);
    }

    /** Hands the pools over at once, and waits for the calls under way, each of which has its own timeout. */
    @Override
    public void stop() {
        running = false;
        runners.values().forEach(Runner::drain);
        try {
            replicas.beginLeaving();
        } catch (StoreUnavailableException e) {
            log.warn("Could not hand the pools over: {}", e.detail());
        }
        runners.values().forEach(Runner::drain);
        if (runners.values().stream().anyMatch(Runner::hasCalls)) {
            log.info("Waiting for the calls under way");
        }
        long giveUpAt = System.nanoTime() + TIME_TO_RECORD.toNanos();
        while (!runners.values().stream().allMatch(Runner::isSettled)) {
            if (runners.values().stream().anyMatch(Runner::hasCalls)) {
                giveUpAt = System.nanoTime() + TIME_TO_RECORD.toNanos();
            } else if (System.nanoTime() > giveUpAt) {
                log.warn("Stopping with results that the store would not take; their items count as crashed");
                break;
            }
            LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
        }
        runners.values().forEach(Runner::close);
        timer.shutdownNow();
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** Stops while the web server still answers, so that locks are served during a long drain. */
    @Override
    public int getPhase() {
        return DEFAULT_PHASE - 512;
    }
}
