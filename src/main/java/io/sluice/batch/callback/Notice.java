package io.sluice.batch.callback;

import io.sluice.common.EnumNames;
import io.sluice.common.Text;
import io.sluice.queue.Batch;
import io.sluice.queue.Event;
import io.sluice.queue.EventText;
import org.jspecify.annotations.Nullable;

/**
 * One event to notify of, or the sum of several of one kind in one pool.
 *
 * @param failed how many items failed in their batches
 * @param latestText the message about the latest event
 */
record Notice(
        Topic topic,
        long events,
        long failed,
        long unknown,
        String latestText,
        @Nullable String latestBatch) {

    enum Kind {
        HEALTH,
        BATCH_PAUSED,
        BATCH_EXPIRED,
        BATCH_FAILED
    }

    record Topic(String pool, Kind kind) {}

    /** What the hook is sent. {@code batch} is that of the latest event. */
    record Message(
            String text,
            String event,
            String pool,
            @Nullable String batch) {}

    /** Null if nobody needs to be told. */
    static @Nullable Notice of(Event event) {
        Kind kind = switch (event) {
            case Event.HealthChanged _ -> Kind.HEALTH;
            case Event.Paused paused when paused.byItself() -> Kind.BATCH_PAUSED;
            case Event.Ended ended
            when ended.isBad() -> ended.batch().expired() ? Kind.BATCH_EXPIRED : Kind.BATCH_FAILED;
            default -> null;
        };
        if (kind == null) {
            return null;
        }
        Batch batch = event instanceof Event.OfBatch ofBatch ? ofBatch.batch() : null;
        return new Notice(
                new Topic(event.pool(), kind),
                1,
                batch == null ? 0 : batch.counts().failed(),
                batch == null ? 0 : batch.counts().unknown(),
                EventText.of(event, ChatText::escape),
                batch == null ? null : batch.id());
    }

    Notice plus(Notice later) {
        return new Notice(
                topic,
                events + later.events,
                failed + later.failed,
                unknown + later.unknown,
                later.latestText,
                later.latestBatch);
    }

    Message message() {
        String text = events == 1 ? latestText : sum() + " The latest: " + latestText;
        return new Message(text, EnumNames.of(topic.kind()), topic.pool(), latestBatch);
    }

    private String sum() {
        String batches = Text.number(events) + " more batches of pool " + topic.pool();
        String items = "%s failed and %s unknown items".formatted(Text.number(failed), Text.number(unknown));
        return switch (topic.kind()) {
            case HEALTH -> "The health of pool %s changed %s more times.".formatted(topic.pool(), Text.number(events));
            case BATCH_PAUSED -> batches + " paused themselves.";
            case BATCH_EXPIRED -> batches + " expired, with " + items + ".";
            case BATCH_FAILED -> batches + " ended with " + items + ".";
        };
    }
}
