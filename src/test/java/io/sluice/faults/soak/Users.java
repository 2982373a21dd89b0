package io.sluice.faults.soak;

import io.sluice.faults.Timing;
import io.sluice.faults.soak.Ledger.Batch;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/** All clients and operators, each on a thread of its own. At the end they settle their work, and read how it ended. */
final class Users implements AutoCloseable {
    private static final Duration SETTLES_WITHIN = Duration.ofSeconds(90);

    private final Balancer sluice;
    private final Ledger ledger;
    private final MoodyBank bank;
    private final Random seeds;
    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private volatile boolean stopping;
    private volatile boolean closed;

    Users(Balancer sluice, Ledger ledger, MoodyBank bank, Random seeds) {
        this.sluice = sluice;
        this.ledger = ledger;
        this.bank = bank;
        this.seeds = seeds;
    }

    void start(JavaClient client) {
        for (PoolPlan pool : ledger.pools) {
            sluice.ask(Request.of("PUT", pool.path(), pool.settings(bank.url())), 200, 201);
            PoolUsers users = new PoolUsers(sluice, ledger, pool);
            repeat(1, users::operate);
            repeat(pool.budget().maxPermits() == 0 ? 0 : pool.budget().maxPermits() + 1, users::callUnderAPermit);
            repeat(5, random -> new BatchSender(sluice, ledger, bank, random).sendOne(pool));
        }
        repeat(12, client::contend);
        repeat(8, random -> locks(random).contend());
        repeat(4, random -> locks(random).useAKeyAlone());
        repeat(2, random -> locks(random).watch());
        repeat(1, random -> locks(random).keep());
        repeat(1, random -> locks(random).force());
    }

    private LockUsers locks(Random random) {
        return new LockUsers(sluice, ledger, random);
    }

    private void repeat(int users, Consumer<Random> action) {
        for (int user = 0; user < users; user++) {
            Random random = new Random(seeds.nextLong());
            spawn(() -> {
                while (!stopping) {
                    if (!attempt(() -> action.accept(random)) && !closed) {
                        Timing.pause(Duration.ofSeconds(1));
                    }
                }
            });
        }
    }

    private void spawn(Runnable user) {
        threads.add(Thread.startVirtualThread(user));
    }

    private boolean attempt(Runnable action) {
        try {
            action.run();
            return true;
        } catch (RuntimeException | AssertionError e) {
            if (!closed) {
                ledger.surprise(e + " at " + inTheSoak(e.getStackTrace()));
            }
            return false;
        }
    }

    private static List<StackTraceElement> inTheSoak(StackTraceElement[] stack) {
        return Arrays.stream(stack)
                .filter(frame -> frame.getClassName().startsWith("io.sluice"))
                .limit(5)
                .toList();
    }

    /** Call it once the faults are over. */
    void settle() throws InterruptedException {
        stopping = true;
        Thread settling = Thread.startVirtualThread(() -> attempt(this::settleAndRead));
        if (!settling.join(SETTLES_WITHIN.multipliedBy(2))) {
            ledger.surprise("Sluice does not answer any more");
            threads.add(settling);
        }
    }

    private void settleAndRead() {
        long deadline = System.nanoTime() + SETTLES_WITHIN.toNanos();
        BooleanSupplier done = () -> threads.stream().noneMatch(Thread::isAlive);
        if (await("the users' work", done, deadline)) {
            spawn(() -> attempt(this::attendToWhatCameLate));
            await("the batches that came late", done, deadline);
        }
        ledger.pools.forEach(pool -> await(pool.name(), () -> isIdle(pool), deadline, pool.path()));
        Keys.all().forEach(key -> await(key, () -> locks(seeds).look(key).isEmpty(), deadline, "/locks/" + key + " "));
        readTheEnd();
        // The audit names the batches whose callbacks are missing.
        while (!BatchAudit.withoutCallback(ledger).isEmpty() && System.nanoTime() < deadline) {
            Timing.pause(Duration.ofMillis(200));
        }
    }

    /** Meanwhile the pools' operators go on ending back-offs and pauses. */
    private boolean await(String what, BooleanSupplier settled, long deadline, String... clues) {
        for (int round = 0; !settled.getAsBoolean(); round++) {
            if (System.nanoTime() > deadline) {
                ledger.surprise("%s had not settled %s after the faults".formatted(what, SETTLES_WITHIN), clues);
                return false;
            } else if (round % 20 == 19) {
                ledger.pools.forEach(pool -> new PoolUsers(sluice, ledger, pool).resume());
            }
            Timing.pause(Duration.ofMillis(200));
        }
        return true;
    }

    /** A try that its client had given up may have made a batch, or changed one, after its operator had left. */
    private void attendToWhatCameLate() {
        forEachStored((batch, shown) -> {
            if (!shown.hasNonNull("finishedAt") || shown.at("/counts/unknown").asInt() > 0) {
                operator(batch).attend(0);
            }
        });
    }

    private boolean isIdle(PoolPlan pool) {
        JsonNode shown = sluice.ask(Request.get(pool.path()), 200).answer().json();
        return List.of("running", "queued", "confirming", "unknown", "permits").stream()
                .allMatch(count -> shown.get(count).asLong() == 0);
    }

    private void readTheEnd() {
        Set<String> stored = new HashSet<>();
        forEachStored((batch, _) -> {
            stored.add(batch.id);
            operator(batch).readEnding();
            if (batch.deleted) {
                ledger.surprise("Promise 4: the deleted batch %s is back".formatted(batch.id), batch.id);
            }
        });
        ledger.endings.keySet().removeIf(id -> !stored.contains(id) && !ledger.batches.get(id).deleted);
        ledger.grants.stream()
                .filter(grant -> grant.key().startsWith(LockUsers.KEPT))
                .forEach(grant -> locks(seeds).look(grant.key()));
    }

    private void forEachStored(BiConsumer<Batch, JsonNode> action) {
        for (String after = ""; after != null; ) {
            JsonNode page = sluice.ask(Request.get("/batches?limit=200" + after), 200)
                    .answer()
                    .json();
            for (JsonNode shown : page.get("batches")) {
                Upload upload = ledger.uploads.get(shown.get("name").asString());
                action.accept(
                        ledger.batches.computeIfAbsent(shown.get("id").asString(), id -> new Batch(id, upload)), shown);
            }
            after = page.hasNonNull("next") ? "&after=" + page.get("next").asString() : null;
        }
    }

    private BatchOperator operator(Batch batch) {
        return new BatchOperator(sluice, ledger, bank, batch, seeds);
    }

    @Override
    public void close() {
        stopping = true;
        closed = true;
        threads.forEach(Thread::interrupt);
    }
}
