package io.sluice.queue;

import org.jspecify.annotations.Nullable;

/**
 * An item that a new one may repeat or replace, and the rules for that.
 *
 * @param endedAt when it succeeded; for one that was swept while unknown, when that was
 * @param tried whether the backend may have heard of it, or of an item that it replaced
 * @param keptValues the digest of its {@link ComparedFields}, once that is all that is left of it
 * @param bytes at least the size of its value
 */
record EarlierItem(
        long id,
        BatchId batch,
        BatchRow.Presence presence,
        ItemState state,
        long endedAt,
        boolean tried,
        @Nullable Long keptValues,
        int bytes) {

    boolean isBeingUploaded() {
        return presence == BatchRow.Presence.UPLOADING;
    }

    /** Whether anyone can still see it, and so retry or correct it. */
    boolean isVisible() {
        return presence == BatchRow.Presence.VISIBLE;
    }

    boolean isNotApplied() {
        return state == ItemState.FAILED || state == ItemState.CANCELLED;
    }

    /**
     * An unsettled item takes its key however old it is. One that was deleted can never be settled, so its key runs
     * out.
     */
    boolean takesItsKey(long retainedSince) {
        boolean runsOut = state == ItemState.SUCCEEDED || keptValues != null;
        return !isNotApplied() && (!runsOut || endedAt > retainedSince);
    }

    String describe() {
        return "item %d of %s %s".formatted(ItemIds.position(id), isVisible() ? "batch" : "the deleted batch", batch);
    }
}
