package io.sluice.client;

import java.time.Duration;

/** A request about a lease that {@link BackgroundCalls} makes in the background. Times are of {@link System#nanoTime}. */
interface BackgroundCall {
    long dueAt();

    /** When it would be too late. The call with the earliest goes first. */
    long latestAt();

    boolean isWanted();

    /** How long a try may go unanswered before the next replica is tried as well. */
    Duration patience();

    LeaseCall call();

    /** Returns whether the answer settles it, for good or until it is next due. */
    boolean settle(Answer answer, long sentAt);

    /** Hears why a try could not be made. */
    default void failed(RuntimeException cause) {}
}
