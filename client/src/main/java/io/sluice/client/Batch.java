package io.sluice.client;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A batch as it was when Sluice answered.
 *
 * @param json the whole answer, with the fields that have no method here
 */
public record Batch(Json json) {
    /** {@code OTHER} is a state that a newer server has added. */
    public enum State {
        QUEUED,
        RUNNING,
        PAUSED,
        SUCCEEDED,
        FAILED,
        CANCELLED,
        OTHER
    }

    /** A line of a file that was left out. */
    public record Skipped(long line, String reason) {
        static Skipped of(Json json) {
            return new Skipped(json.get("line").asLong(), json.get("reason").asString());
        }
    }

    public String id() {
        return json.get("id").asString();
    }

    public Optional<String> name() {
        return json.get("name").optionalString();
    }

    public String pool() {
        return json.get("pool").asString();
    }

    public State state() {
        return json.get("state").asEnum(State.OTHER);
    }

    public int total() {
        return json.get("total").asInt();
    }

    /** How many of its items are in that state. */
    public int count(Item.State state) {
        return json.get("counts")
                .get(state.apiName())
                .optional()
                .map(Json::asInt)
                .orElse(0);
    }

    /** It rises whenever someone retries or resolves items. */
    public long revision() {
        return json.get("revision").asLong();
    }

    /** The first of the lines that were left out. */
    public List<Skipped> skipped() {
        return json.get("skipped").asList(Skipped::of);
    }

    public long skippedCount() {
        return json.get("skippedCount").asLong();
    }

    public Optional<String> lastError() {
        return json.get("lastError").optionalString();
    }

    public Optional<String> pausedReason() {
        return json.get("pausedReason").optionalString();
    }

    public Instant createdAt() {
        return json.get("createdAt").asInstant();
    }

    public Optional<Instant> startedAt() {
        return json.get("startedAt").optional().map(Json::asInstant);
    }

    public Optional<Instant> finishedAt() {
        return json.get("finishedAt").optional().map(Json::asInstant);
    }

    /** Whether nothing is queued, running or confirming. A cancelled batch first waits for its calls. */
    public boolean hasEnded() {
        return finishedAt().isPresent();
    }
}
