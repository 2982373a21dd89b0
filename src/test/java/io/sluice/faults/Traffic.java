package io.sluice.faults;

import io.sluice.faults.History.Batch;
import io.sluice.faults.History.Call;
import io.sluice.faults.History.Item;
import io.sluice.faults.History.Probe;
import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.Backend;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Clients of locks, batches and permits, and their backend. They act as the manual tells users to, and keep a history. */
final class Traffic implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(8);
    private static final Duration COOLDOWN = Duration.ofSeconds(1);

    /** How long a dead replica's claims can keep their slots: a second to start, the timeout and the cooldown. */
    static final Duration SLOT_TAKEN_FOR = TIMEOUT.plus(COOLDOWN).plusSeconds(1);

    private static final Duration TTL = Duration.ofSeconds(3);
    private static final Duration SLOW_CALL = Duration.ofMillis(5_500);
    private static final int NOBODY = -1;
    private static final int LIMIT = 3;

    /** Twice the limit of each pool: all that one fault may leave unknown. */
    static final int MOST_CLAIMS = 2 * LIMIT * Cluster.ALL.size();

    private static final Answer NO_ANSWER = new Answer(0, null, "");

    final History history = new History();
    private final String name;
    private final List<Api> replicas;
    private final Random seeds;
    private final Backend backend;
    private final List<String> pools = new ArrayList<>();
    private final Map<String, Batch> submitted = new ConcurrentHashMap<>();
    private final Map<String, String> ids = new ConcurrentHashMap<>();
    private final List<CompletableFuture<Void>> clients = new ArrayList<>();
    private final AtomicInteger slowFor = new AtomicInteger(NOBODY);
    private volatile boolean stopping;
    private volatile boolean closed;

    Traffic(String name, List<Api> replicas, long seed) {
        this.name = name;
        this.replicas = replicas;
        seeds = new Random(seed);
        Random luck = new Random(seeds.nextLong());
        backend = new Backend(request -> serve(request, luck));
        for (int i = 0; i < replicas.size(); i++) {
            int home = i;
            String pool = name + "-" + i;
            pools.add(pool);
            Budget budget = i % 2 == 0
                    ? new Budget(pool, LIMIT + 1, 2, 50, List.of())
                    : new Budget(pool, LIMIT + 1, 2, 0, Budget.alternateMinutes(5, LIMIT - 1));
            history.budgets.add(budget);
            insist(home, api -> api.put("/pools/" + pool, budget.settings(1)));
            AtomicBoolean vanishes = new AtomicBoolean(true);
            repeat(random -> probe(home, random));
            for (int twice = 0; twice < 2; twice++) {
                repeat(random -> contend(home, random));
                repeat(random -> submit(pool, random));
                repeat(random -> callOnline(pool, vanishes.getAndSet(false), random));
            }
        }
    }

    /** Waits until every pool is sending, and contended locks and every replica are granting, from now on. */
    Duration awaitProgress(List<Integer> through) {
        long from = System.nanoTime();
        return Timing.until("progress of every pool and replica", () -> {
            boolean sending = pools.stream()
                    .allMatch(pool -> history.calls.stream()
                            .anyMatch(call -> call.began() > from
                                    && call.item().batch().pool().equals(pool)));
            boolean granting = through.stream()
                    .allMatch(replica -> history.probes.stream()
                            .anyMatch(probe ->
                                    probe.asked() > from && probe.replica() == replica && probe.status() == 201));
            return sending && granting && history.grants.stream().anyMatch(grant -> grant.asked() > from);
        });
    }

    /** Returns once the backend is at work on a call of that replica, which will outlast the replica's membership. */
    void startSlowCall(int replica) {
        slowFor.set(replica);
        Timing.until("a call of replica " + replica, () -> slowFor.get() == NOBODY);
    }

    /** Stops the clients, and waits for the work to end. */
    void drain() {
        stopping = true;
        CompletableFuture.allOf(clients.toArray(CompletableFuture[]::new))
                .orTimeout(2, TimeUnit.MINUTES)
                .join();
        Timing.until(
                "the pools to empty",
                () -> pools.stream()
                        .map(pool -> insist(0, api -> api.get("/pools/" + pool)))
                        .allMatch(pool -> pool.number("/running") + pool.number("/queued") == 0));
    }

    /** Adds to the history what Sluice now says of the items and locks. */
    void readOutcome() {
        ids.forEach((batch, id) -> {
            Answer items = insist(0, api -> api.get("/batches/" + id + "/items"));
            if (items.status() == 200) {
                history.statesAtEnd.put(
                        batch,
                        items.json()
                                .get("items")
                                .valueStream()
                                .map(item -> item.get("state").asString())
                                .toList());
            }
        });
        for (String after = ""; after != null; ) {
            String path = "/locks?limit=1000&prefix=" + name + "/kept/" + after;
            var page = insist(0, api -> api.get(path)).expect(200).json();
            page.get("locks")
                    .forEach(lock -> history.heldAtEnd.put(
                            lock.get("key").asString(),
                            lock.at("/holders/0/fence").asLong()));
            after = page.hasNonNull("next") ? "&after=" + page.get("next").asString() : null;
        }
    }

    private Backend.Response serve(Backend.Request request, Random luck) {
        String online = request.header("Permit-Of");
        if (online != null) {
            Timing.pause(Duration.parse(request.header("Takes")));
            history.online.add(new History.Online(online, request.nanos(), System.nanoTime()));
            return Backend.Response.OK;
        }
        Item item = new Item(submitted.get(request.target().substring(1)), Integer.parseInt(request.body()));
        boolean applied = luck.nextInt(30) > 0;
        int replica = Integer.parseInt(request.header("Replica"));
        Timing.pause(slowFor.compareAndSet(replica, NOBODY) ? SLOW_CALL : Duration.ofMillis(luck.nextInt(15, 75)));
        history.calls.add(new Call(item, replica, request.nanos(), System.nanoTime(), applied));
        return applied ? Backend.Response.OK : Backend.Response.status(408);
    }

    private void submit(String pool, Random random) {
        Batch batch = new Batch(
                pool + "-" + Long.toHexString(random.nextLong()),
                pool,
                LIMIT,
                random.nextInt(2, LIMIT + 1),
                random.nextInt(4) == 0,
                random.nextInt(20, 60));
        submitted.put(batch.name(), batch);
        String body = """
                {"pool": "%s", "concurrency": %d, "items": %s,
                 "function": {"type": "http", "url": "%s/%s", "idempotent": %b, "timeout": "%s", "cooldown": "%s",
                              "retryOn": [408], "headers": {"Replica": "{secret:replica}"}}}""".formatted(
                        pool,
                        batch.concurrency(),
                        IntStream.range(0, batch.size()).boxed().toList(),
                        backend.url(),
                        batch.name(),
                        batch.idempotent(),
                        TIMEOUT,
                        COOLDOWN);
        int via = random.nextInt(replicas.size());
        String id = insist(via, api -> api.with("Idempotency-Key", batch.name()).post("/batches", body))
                .text("/id");
        ids.put(batch.name(), id);
        history.accepted.add(batch);
        Answer seen;
        do {
            seen = insist(random.nextInt(replicas.size()), api -> api.get("/batches/" + id + "?wait=500ms"));
        } while (!stopping && seen.status() == 200 && seen.number("/counts/queued") > 0);
    }

    /** A holder that vanishes leaves the backend at work after its permit has expired. */
    private void callOnline(String pool, boolean vanishes, Random random) {
        String path = "/pools/" + pool + "/permits";
        String lease = new UUID(random.nextLong(), random.nextLong()).toString();
        Duration ttl = vanishes ? TTL.dividedBy(3) : TTL;
        String body = "{\"lease\": \"%s\", \"ttl\": \"%s\", \"wait\": \"1s\"}".formatted(lease, ttl);
        long asked = System.nanoTime();
        Answer answer = insist(random.nextInt(replicas.size()), api -> api.post(path, body));
        if (answer.status() != 429) {
            answer.expect(201);
            if (Timing.since(asked).compareTo(TTL) < 0) {
                Duration takes = vanishes ? TTL : Duration.ofMillis(random.nextInt(15, 150));
                new Api(backend.url(), Map.of("Permit-Of", pool, "Takes", takes.toString())).get("/");
            }
            if (!vanishes) {
                insist(
                        random.nextInt(replicas.size()),
                        api -> api.with("Lease-Id", lease).delete(path));
            }
        }
        Timing.pause(Duration.ofMillis(random.nextInt(300)));
    }

    private void contend(int home, Random random) {
        String key = name + "/contended/" + random.nextInt(2);
        String lease = new UUID(random.nextLong(), random.nextLong()).toString();
        String body = "{\"lease\": \"%s\", \"ttl\": \"%s\", \"wait\": \"1s\"}".formatted(lease, TTL);
        long asked = System.nanoTime();
        Answer answer = insist(home, api -> api.post("/locks/" + key, body));
        long answered = System.nanoTime();
        if (answer.status() != 409) {
            long fence = answer.expect(201).number("/fence");
            Timing.pause(Duration.ofMillis(random.nextInt(30, 150)));
            history.grants.add(
                    new Grant(key, fence, 1, asked, answered, Math.min(System.nanoTime(), asked + TTL.toNanos())));
            insist(home, api -> api.with("Lease-Id", lease).delete("/locks/" + key));
        }
    }

    /** Shows how one replica answers, and leaves grants that must still be there at the end. */
    private void probe(int replica, Random random) {
        String key = name + "/kept/" + Long.toHexString(random.nextLong());
        long asked = System.nanoTime();
        Answer answer = ask(replica, Duration.ofSeconds(20), api -> api.post("/locks/" + key, "{\"ttl\": \"1h\"}"));
        history.probes.add(new Probe(replica, asked, Timing.since(asked), answer.status()));
        if (answer.status() == 201) {
            history.kept.put(key, answer.number("/fence"));
        }
        Timing.pause(Duration.ofMillis(150));
    }

    /** Repeats a request on one replica after another, until one neither is silent nor answers 503. */
    private Answer insist(int first, Function<Api, Answer> request) {
        for (int tries = 0; !closed; tries++) {
            Answer answer = ask((first + tries) % replicas.size(), Duration.ofSeconds(2 + tries / 3), request);
            if (answer.status() != 0 && answer.status() != 503) {
                return answer.status() < 500 ? answer : answer.expect(503);
            }
            Timing.pause(Duration.ofMillis(100));
        }
        throw new IllegalStateException("The run is over");
    }

    private Answer ask(int replica, Duration patience, Function<Api, Answer> request) {
        return replicas.get(replica)
                .async(request)
                .orTimeout(patience.toMillis(), TimeUnit.MILLISECONDS)
                .exceptionally(_ -> NO_ANSWER)
                .join();
    }

    private void repeat(Consumer<Random> action) {
        Random random = new Random(seeds.nextLong());
        clients.add(CompletableFuture.runAsync(
                () -> {
                    while (!stopping) {
                        action.accept(random);
                    }
                },
                Thread::startVirtualThread));
    }

    @Override
    public void close() {
        stopping = true;
        closed = true;
        backend.close();
    }
}
