package io.sluice.faults.soak;

import io.sluice.faults.Timing;
import io.sluice.faults.soak.Ledger.Batch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import tools.jackson.databind.JsonNode;

/** A person who looks after one batch: meddles with it while it runs, and then settles it by the bank's record. */
record BatchOperator(Balancer sluice, Ledger ledger, MoodyBank bank, Batch batch, Random random) {
    private static final Duration LOOK = Duration.ofMillis(700);

    /** Returns once the batch has ended with nothing in doubt. */
    void attend(int actions) {
        for (int left = actions; left > 0; left--) {
            Timing.pause(Duration.ofMillis(random.nextInt(600)));
            meddle();
        }
        while (true) {
            JsonNode seen = sluice.ask(
                            Request.get(batch.path() + "?wait=" + LOOK).waiting(LOOK), 200)
                    .answer()
                    .json();
            if (seen.at("/counts/unknown").asInt() > 0) {
                resolve("unknown");
            } else if (seen.get("state").asString().equals("paused")) {
                resume();
            } else if (seen.hasNonNull("finishedAt")) {
                return;
            }
        }
    }

    private void meddle() {
        switch (random.nextInt(8)) {
            case 0, 1 -> {
                stop("pause", "paused");
                lingerAndThen(this::resume);
            }
            case 2 -> {
                batch.cancelled = true;
                stop("cancel", "cancelled");
                lingerAndThen(random.nextBoolean() ? this::retry : () -> {});
            }
            case 3 -> {
                batch.cancelled = true;
                int index = random.nextInt(batch.upload.payments().size());
                sluice.ask(Request.post(batch.path() + "/cancel", "{\"indexes\": [" + index + "]}"), 200);
            }
            case 4, 5 -> retry();
            default -> resolve("unknown,confirming");
        }
    }

    /** Only a stop that outlasts the notice can show that it was ignored. */
    private void lingerAndThen(Runnable action) {
        Timing.pause(Duration.ofMillis(random.nextInt(3_000)));
        action.run();
    }

    private void stop(String action, String state) {
        Asked asked = sluice.ask(Request.post(batch.path() + "/" + action, ""), 200);
        if (asked.answer().text("/state").equals(state)) {
            batch.cap.change(0, asked);
        }
    }

    private void resume() {
        mayStart(sluice.ask(Request.post(batch.path() + "/resume", ""), 200));
    }

    /** Only an idempotent call may be repeated without asking the bank. */
    void retry() {
        String unknown = batch.upload.pool().kind() == PoolPlan.Kind.IDEMPOTENT ? ", \"unknown\"" : "";
        batch.retriedAt = Math.min(batch.retriedAt, System.nanoTime());
        mayStart(askOnce("retry", "{\"states\": [\"failed\", \"cancelled\"" + unknown + "]}"));
    }

    private void resolve(String states) {
        List<JsonNode> items = items("?limit=20&state=" + states);
        // The bank is asked no sooner than a call that was on its way has arrived.
        Timing.pause(Duration.ofMillis(500));
        for (JsonNode item : items) {
            String reference = item.at("/item/reference").asString();
            boolean paid = bank.hasPaid(reference);
            boolean again = !paid
                    && random.nextInt(4) > 0
                    && System.nanoTime() < batch.upload.terms().expiresAt();
            Asked asked = askOnce("resolve", """
                    {"indexes": [%1$s], "state": "%2$s", "retry": %3$b, "note": "%4$s",
                     "expect": [{"index": %1$s, "state": %5$s, "attempts": %6$s}]}""".formatted(
                            item.get("index"),
                            paid ? "succeeded" : "failed",
                            again,
                            reference,
                            item.get("state"),
                            item.get("attempts")));
            mayStart(asked);
            if (asked.status() == 200) {
                ledger.resolved.add(new Ledger.Resolved(reference, paid, asked.at()));
            }
        }
    }

    /** The 409 is for a batch that has expired or is still being cancelled, or an item that has changed meanwhile. */
    private Asked askOnce(String action, String body) {
        String key = new UUID(random.nextLong(), random.nextLong()).toString();
        return sluice.ask(Request.post(batch.path() + "/" + action, body).with("Idempotency-Key", key), 200, 409);
    }

    private void mayStart(Asked asked) {
        batch.cap.change(batch.upload.terms().concurrency(), asked);
    }

    /** Notes how the batch ended, and deletes it unless it has changed since. */
    void delete() {
        long revision = readEnding().get("revision").asLong();
        Asked asked = sluice.ask(Request.delete(batch.path() + "?expectRevision=" + revision), 204, 404, 409);
        if (asked.status() == 404 && asked.once()) {
            ledger.surprise("Promise 4: the batch %s is gone".formatted(batch.id), batch.id);
        }
        batch.deleted = asked.status() != 409;
    }

    JsonNode readEnding() {
        JsonNode seen = sluice.ask(Request.get(batch.path()), 200).answer().json();
        Map<String, Integer> counts = new HashMap<>();
        seen.get("counts").forEachEntry((state, count) -> counts.put(state, count.asInt()));
        List<Ledger.EndedItem> items = new ArrayList<>();
        items("?limit=1000")
                .forEach(item -> items.add(new Ledger.EndedItem(
                        item.at("/item/reference").asString(), item.get("state").asString())));
        ledger.endings.put(batch.id, new Ledger.Ending(counts, items));
        return seen;
    }

    private List<JsonNode> items(String query) {
        return sluice.ask(Request.get(batch.path() + "/items" + query), 200)
                .answer()
                .json()
                .get("items")
                .valueStream()
                .toList();
    }
}
