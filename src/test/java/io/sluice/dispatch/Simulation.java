package io.sluice.dispatch;

import io.sluice.batch.BatchService;
import io.sluice.function.Outcome;
import io.sluice.json.Json;
import io.sluice.pool.PoolService;
import io.sluice.queue.BatchId;
import io.sluice.queue.FileSettings;
import io.sluice.queue.KeySettings;
import io.sluice.queue.NewBatch;
import io.sluice.queue.NewItem;
import io.sluice.queue.PoolSettings;
import io.sluice.queue.PoolTable;
import io.sluice.queue.PoolTransitions;
import io.sluice.queue.QueueStore;
import io.sluice.queue.QueueTx;
import io.sluice.queue.Rate;
import io.sluice.queue.Safeguards;
import io.sluice.queue.Skipped;
import io.sluice.queue.Submitter;
import io.sluice.queue.Timetable;
import io.sluice.queue.WhenFull;
import io.sluice.store.Row;
import io.sluice.store.Store;
import io.sluice.testing.Api;
import io.sluice.testing.Scratch;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import java.time.Duration;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * One pool, with the real dispatcher and real steps on a real SQLite, but on one thread and a clock that jumps from
 * event to event. The test plays the backend. Times are in nanoseconds.
 */
final class Simulation {
    static final long MS = 1_000_000;
    static final long SECOND = 1_000 * MS;
    static final long COOLDOWN = 300 * MS;

    static final Server SERVER = withoutRunners();

    final String pool = "p" + UUID.randomUUID();
    final Api api = SERVER.api();
    final BatchService batches = SERVER.bean(BatchService.class);
    final PoolService pools = SERVER.bean(PoolService.class);
    final List<Sent> sent = new ArrayList<>();
    final long began = now();
    double lostCommits;
    long slowestConnect;
    Runnable afterEachEvent = () -> {};

    private final Store store = SERVER.bean(Store.class);
    private final QueueStore queues = SERVER.bean(QueueStore.class);
    private final Random random;
    private final FakeBackend backend;
    private final List<SimulatedReplica> processes = new ArrayList<>();
    private final Timeline timeline = new Timeline();

    /** {@code working} is how long the backend is busy; it may be longer than Sluice waits for the answer. */
    record Reaction(Outcome outcome, long answeredAfter, long working) {
        Reaction(Outcome outcome, long after) {
            this(outcome, after, after);
        }
    }

    interface FakeBackend {
        Reaction react(Job job, List<Sent> open);
    }

    /** The backend's record of one call. {@code open} are the calls that it was working on when this one came. */
    record Sent(Job job, long at, Reaction reaction, List<Sent> open) {
        boolean isOf(String batch) {
            return job.claim().batch() == BatchId.parse(batch).number();
        }

        @Override
        public String toString() {
            return job.call() + " at " + at;
        }
    }

    private static Server withoutRunners() {
        Server server =
                Scratch.closeAtExit(new Server(new TestStore(StoreKind.SQLITE), List.of(Timeline.FakeClock.class)));
        server.bean(Runners.class).stop();
        return server;
    }

    Simulation(long seed, int limit, String rate, FakeBackend backend) {
        random = new Random(seed);
        this.backend = backend;
        pools.put(
                pool,
                new PoolSettings(
                        limit,
                        1_000_000,
                        rate == null ? null : Rate.parse(rate),
                        null,
                        FileSettings.NONE,
                        KeySettings.NONE,
                        0,
                        0,
                        Timetable.NONE),
                null);
        handOver();
    }

    static long now() {
        return Timeline.now();
    }

    String submit(int total, Integer concurrency, int priority, String function, IntFunction<String> lockKey) {
        NewBatch request = new NewBatch(
                pool,
                null,
                total,
                Json.of(function),
                null,
                concurrency,
                priority,
                WhenFull.QUEUE,
                Duration.ZERO,
                5,
                true,
                null,
                null,
                null,
                null,
                null,
                null,
                Skipped.NONE,
                new Submitter(null, null),
                null);
        var items = IntStream.range(0, total).mapToObj(i -> new NewItem(Json.of("" + i), lockKey.apply(i)));
        String id = batches.submit(request, items.iterator(), Safeguards.NONE).id();
        wake();
        return id;
    }

    String submit(int total, String function) {
        return submit(total, null, 0, function, _ -> null);
    }

    /** Submits over HTTP. {@code fields} are those of the JSON body besides the pool, without braces. */
    String submitJson(String fields) {
        String id = api.post("/batches", "{\"pool\": \"" + pool + "\", " + fields + "}")
                .expect(202)
                .text("/id");
        wake();
        return id;
    }

    /** The function of a backend that is never really called. */
    static String function(int port, boolean idempotent) {
        return """
                {"type": "http", "url": "http://127.0.0.1:%d/", "timeout": "1s", "cooldown": "300ms", "idempotent": %b}\
                """.formatted(port, idempotent);
    }

    static String confirmingFunction(int port, boolean idempotent) {
        return function(port, idempotent).replace("}", """
        , "probeUrl": "http://127.0.0.1:%1$d/health",
        "confirm": {"url": "http://127.0.0.1:%1$d/{item}", "successWhen": {"status": [200]},
                    "every": "100ms", "notFoundAfter": "300ms", "giveUpAfter": "3s"}}""".formatted(port));
    }

    void after(long delay, Runnable action) {
        timeline.after(delay, action);
    }

    void wake() {
        processes.forEach(process -> {
            process.dispatcher.wake();
            process.pump();
        });
    }

    /** Wakes the runner only if a real one would be signalled. */
    void wakeIfStepIsNeeded() {
        SimulatedReplica runner = processes.getLast();
        if (store.read(sql -> PoolTable.find(sql, pool)).needsStep()) {
            runner.later(MS, runner.dispatcher::wake);
        }
    }

    /** {@code fields} are those of the JSON body, without braces. */
    void patch(String fields) {
        api.patch("/pools/" + pool, "{" + fields + "}").expect(200);
        wake();
    }

    /** The times are whole minutes. */
    void setWindow(long from, long to, String fields) {
        patch("\"zone\": \"UTC\", \"windows\": [{\"from\": \"%s\", \"to\": \"%s\", %s}]"
                .formatted(LocalTime.MIDNIGHT.plusNanos(from), LocalTime.MIDNIGHT.plusNanos(to), fields));
    }

    /** Gives the pool to a new process. The others finish their calls. */
    void handOver() {
        long id = store.write(tx -> {
            long number = tx.nextNumber();
            tx.update("INSERT INTO replicas VALUES (?, 0, FALSE)", number);
            QueueTx queue = queues.of(tx);
            queue.change(queue.pool(pool), it -> it.handTo(number));
            return number;
        });
        processes.add(new SimulatedReplica(this, id, random));
        wake();
    }

    /** Every process dies. The backend goes on with what it has. */
    void crash() {
        processes.forEach(process -> process.dead = true);
        processes.clear();
        store.write(tx -> tx.update("DELETE FROM replicas WHERE NOT leaving"));
        handOver();
    }

    /** The runner loses the store for that long, and is taken for dead. Its calls go on, and it reports them late. */
    void cutOff(long time) {
        SimulatedReplica runner = processes.getLast();
        runner.cutOffUntil = now() + time;
        store.write(tx -> tx.update("DELETE FROM replicas WHERE id = ?", runner.id));
        handOver();
    }

    /** The backend gets a call, records it and decides how it goes. */
    Reaction receive(Job job) {
        List<Sent> candidates = new ArrayList<>();
        if (!sent.isEmpty()) {
            candidates.addAll(sent.getLast().open());
            candidates.add(sent.getLast());
        }
        List<Sent> open = candidates.stream()
                .filter(call -> call.at() + call.reaction().working() > now())
                .toList();
        Reaction reaction = backend.react(job, open);
        sent.add(new Sent(job, now(), reaction, open));
        return reaction;
    }

    boolean isRunner(SimulatedReplica process) {
        return processes.getLast().equals(process);
    }

    /** Judges the pool's health, as its runner's replica does every second. */
    void judgeHealth() {
        processes.getLast().judgeHealth();
    }

    void changeRow(Consumer<PoolTransitions> change) {
        queues.write(queue -> {
            queue.change(queue.pool(pool), change);
            return true;
        });
    }

    /** The items that are marked as being sent. */
    List<Long> claimedItems() {
        return store.read(sql -> sql.list(
                "SELECT id FROM batches JOIN items ON batch = number WHERE pool = ? AND running > 0 AND stage = 2 AND stage <> 0 AND stage <> 3",
                Row::number,
                pool));
    }

    long itemsWaitingForKeys() {
        return store.read(sql -> sql.one("SELECT count(*) FROM key_waits WHERE pool = ?", Row::number, pool));
    }

    void runFor(long time) {
        long end = now() + time;
        after(time, () -> {});
        runUntil(() -> now() >= end);
    }

    void runToTheEnd() {
        runUntil(timeline::isEmpty);
    }

    void runUntil(BooleanSupplier done) {
        for (int count = 0; !done.getAsBoolean(); count++) {
            if (count > 1_000_000 || now() - began > Duration.ofDays(2).toNanos()) {
                throw new AssertionError("The pool never comes to rest: " + pools.get(pool));
            }
            timeline.runNext();
            afterEachEvent.run();
        }
    }
}
