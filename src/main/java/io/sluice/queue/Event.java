package io.sluice.queue;

import org.jspecify.annotations.Nullable;

/** Something that an operator may want to hear of, in the log or in a notification. */
public sealed interface Event {
    String pool();

    /** An event of one batch, with that batch as it was just afterwards. */
    sealed interface OfBatch extends Event {
        Batch batch();

        @Override
        default String pool() {
            return batch().pool();
        }
    }

    record Submitted(Batch batch) implements OfBatch {}

    record Paused(Batch batch, boolean byItself) implements OfBatch {}

    record Ended(Batch batch) implements OfBatch {
        public boolean isBad() {
            return batch.expired() || batch.counts().failed() + batch.counts().unknown() > 0;
        }
    }

    record BecameUnknown(Batch batch, int items) implements OfBatch {}

    /** Its {@code summary} is the reason without any words of the backend's, which could quote an item. */
    record HealthChanged(
            String pool, Health from, Health to, @Nullable String summary) implements Event {}
}
