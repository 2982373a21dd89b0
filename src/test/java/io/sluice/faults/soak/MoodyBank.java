package io.sluice.faults.soak;

import io.sluice.faults.Timing;
import io.sluice.faults.soak.Ledger.Call;
import io.sluice.faults.soak.Ledger.Item;
import io.sluice.testing.Backend;
import io.sluice.testing.Backend.Response;
import io.sluice.testing.Bank;
import io.sluice.testing.Bank.Fate;
import io.sluice.testing.Scratch;
import io.sluice.testing.StoreKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The {@link Bank} behind every pool, and the receiver of callbacks. It misbehaves, but within what Sluice assumes. */
final class MoodyBank implements AutoCloseable {
    /** A call that Sluice has given up keeps its slot for longer than this. */
    private static final Duration WORKS_ON_FOR =
            PoolPlan.COOLDOWN.multipliedBy(7).dividedBy(10);

    /** A command cannot tell when Sluice started it, so it says that it was made in the second before. */
    private static final String PAY = """
            answer=$(curl -s --noproxy '*' -w ' %{http_code}' "$BANK/commands/payouts" --data-binary @- \\
              -H "Replica: $REPLICA" -H "Made-At: $(($(date +%s) - 1))" -H "Sluice-Fence: $SLUICE_FENCE" \\
              -H "Sluice-Batch: $SLUICE_BATCH" -H "Sluice-Index: $SLUICE_INDEX")
            case $answer in *SETTLED*200) exit 0 ;; *REJECTED*200) exit 65 ;; *429) exit 75 ;; *) exit 1 ;; esac
            """;

    enum Mood {
        USUAL,
        /** It answers a bare 503, to some calls after it has paid. */
        DOWN,
        /** It answers 429, with Retry-After. */
        OVERLOADED,
        /** It pays, and answers nothing until the caller has timed out. */
        SILENT
    }

    volatile Mood mood = Mood.USUAL;
    final AtomicInteger heldUpByFreezes = new AtomicInteger();

    private final Ledger ledger;
    private final Random random;
    private final int slowMillis;
    private final Bank accounts = new Bank(_ -> fate());
    private final Map<String, Response> endingsByKey = new ConcurrentHashMap<>();
    private final Map<Integer, Instant> thawedAt = new ConcurrentHashMap<>();
    private final Map<Integer, CountDownLatch> awaited = new ConcurrentHashMap<>();
    private final Backend server = new Backend(this::answer);

    /** The bank is at work for {@code works}, and answers after {@code answersAfter}. */
    private record Handling(Response response, String result, boolean paid, Duration works, Duration answersAfter) {}

    MoodyBank(Ledger ledger, StoreKind store, Random random) {
        this.ledger = ledger;
        this.random = random;
        // On SQLite a killed process is certainly gone, so its calls keep their slots only for the cooldown.
        slowMillis = store == StoreKind.POSTGRES ? 5_500 : 950;
    }

    String url() {
        return server.url();
    }

    /** The settings that give a server the command {@code pay}. */
    String[] commandSettings() throws IOException {
        Path script = Files.writeString(Scratch.folder().resolve("pay.sh"), PAY);
        return new String[] {
            "--sluice.commands.pay=sh," + script, "--sluice.command-env.pay=BANK=" + url() + ",REPLICA={secret:replica}"
        };
    }

    boolean hasPaid(String reference) {
        return accounts.hasPaid(reference);
    }

    /** Returns as the last of that many further calls arrives from the replica, or when the time is up. */
    void awaitCalls(int replica, int calls, Duration atMost) {
        CountDownLatch arrived = new CountDownLatch(calls);
        awaited.put(replica, arrived);
        try {
            var _ = arrived.await(atMost.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    void noteThaw(int replica) {
        thawedAt.put(replica, Instant.now());
    }

    private Response answer(Backend.Request request) {
        String[] path = request.target().split("/", -1);
        if (path[1].equals("callbacks")) {
            return takeCallback(JsonMapper.shared().readTree(request.body()));
        }
        int replica = Integer.parseInt(request.header("Replica"));
        if (wasHeldUpByAFreeze(request, replica)) {
            heldUpByFreezes.incrementAndGet();
            return Response.status(429);
        }
        Item item = request.method().equals("POST") ? itemOf(request) : null;
        Handling handling = item != null
                ? handlePayment(path[1], item.reference(), request.header("Idempotency-Key"))
                : handleQuestion(path.length > 3 ? accounts.lookUp(path[3]) : Response.OK, request.target());
        long ended = request.nanos() + handling.works().toNanos();
        ledger.calls.add(new Call(path[1], replica, item, handling.result(), handling.paid(), request.nanos(), ended));
        Optional.ofNullable(awaited.get(replica)).ifPresent(CountDownLatch::countDown);
        Timing.pause(handling.answersAfter());
        return handling.response();
    }

    /**
     * The promises assume that no replica freezes between its last check and the sending of a call. Here that does
     * happen, so the bank turns away a call that was made before its replica thawed. One made afterwards counts.
     */
    private boolean wasHeldUpByAFreeze(Backend.Request request, int replica) {
        Instant madeBefore = Instant.ofEpochSecond(Long.parseLong(request.header("Made-At")) + 1);
        return madeBefore.isBefore(thawedAt.getOrDefault(replica, Instant.MIN));
    }

    private static Item itemOf(Backend.Request request) {
        JsonNode payment = JsonMapper.shared().readTree(request.body());
        return new Item(
                request.header("Sluice-Batch"),
                request.index(),
                payment.get("reference").asString(),
                payment.get("account").asString(),
                Long.parseLong(Objects.requireNonNullElse(request.header("Sluice-Fence"), "0")));
    }

    private Handling handleQuestion(Response answer, String target) {
        Response response = mood == Mood.USUAL ? answer : Response.status(503);
        return promptly(response, target + " " + response.status(), false, Duration.ofMillis(10));
    }

    private synchronized Handling handlePayment(String pool, String reference, String idempotencyKey) {
        Duration takes = Duration.ofMillis(takesMillis(pool));
        Mood now = mood;
        if (now == Mood.OVERLOADED) {
            return promptly(new Response(429, Map.of("Retry-After", "1"), new byte[0]), "429", false, takes);
        } else if ((now == Mood.DOWN && random.nextBoolean()) || random.nextInt(100) == 0) {
            return promptly(now == Mood.DOWN ? Response.status(503) : Response.HANG_UP, "request lost", false, takes);
        }
        boolean remembers = pool.equals("idempotent");
        if (remembers && endingsByKey.containsKey(idempotencyKey)) {
            return promptly(endingsByKey.get(idempotencyKey), "replayed " + idempotencyKey, false, takes);
        }
        Fate fate = fate();
        Response response = accounts.pay(reference, fate);
        boolean paid = fate == Fate.SETTLED || fate == Fate.SETTLED_LATER;
        if (remembers) {
            endingsByKey.put(
                    idempotencyKey, Response.json(200, "{\"status\": \"" + (paid ? "SETTLED" : "REJECTED") + "\"}"));
        }
        if (now == Mood.DOWN) {
            return promptly(Response.status(503), fate + ", but answered 503", paid, takes);
        } else if (now == Mood.SILENT) {
            Duration silence = PoolPlan.TIMEOUT.plusSeconds(1);
            return new Handling(
                    Response.HANG_UP, fate + ", but silent", paid, PoolPlan.TIMEOUT.minusMillis(500), silence);
        } else if (random.nextInt(50) == 0) {
            Response lost = random.nextBoolean() ? Response.HANG_UP : Response.status(504);
            // A command has done its work when it exits, so its slot has no cooldown.
            Duration works = pool.equals("commands") ? takes : takes.plus(WORKS_ON_FOR);
            return new Handling(lost, fate + ", but answer lost", paid, works, takes);
        }
        return promptly(response, fate.toString(), paid, takes);
    }

    /** The plain pool's calls are quick enough for Sluice to claim ahead. */
    private int takesMillis(String pool) {
        return switch (pool) {
            case "plain" -> random.nextInt(15, 55);
            case "slow" -> random.nextInt(3) == 0 ? slowMillis : random.nextInt(100, 800);
            default -> random.nextInt(15, 150);
        };
    }

    private Fate fate() {
        int percent = random.nextInt(100);
        return percent < 4
                ? Fate.REJECTED
                : percent < 5 ? Fate.REJECTED_LATER : percent < 8 ? Fate.SETTLED_LATER : Fate.SETTLED;
    }

    private static Handling promptly(Response response, String result, boolean paid, Duration takes) {
        return new Handling(response, result, paid, takes, takes);
    }

    private Response takeCallback(JsonNode batch) {
        if (mood != Mood.USUAL || random.nextInt(10) == 0) {
            return Response.status(500);
        }
        Ledger.Callback callback = new Ledger.Callback(
                batch.get("id").asString(),
                batch.at("/counts/succeeded").asInt(),
                batch.at("/counts/unknown").asInt());
        ledger.callbacks.add(callback);
        ledger.journal.add(new Ledger.Line(System.nanoTime(), callback.toString()));
        return Response.OK;
    }

    @Override
    public void close() {
        server.close();
    }
}
