package io.sluice.function;

import io.sluice.common.Caller;
import io.sluice.json.Json;
import java.util.List;

/** A function with its settings bound, ready to be called for any item. */
@FunctionalInterface
public interface Task {
    /**
     * Does the work for one item, on a virtual thread. An interrupt means "stop now". An exception counts as
     * {@link Outcome.MaybeApplied}, since nobody can tell how far the work had come.
     */
    Outcome run(Call call) throws Exception;

    default Terms terms() {
        return Terms.CAUTIOUS;
    }

    /** Names the backend, such as an HTTP origin. Calls with the same name back off together. */
    default String backend() {
        return getClass().getName();
    }

    /** Whether {@link #run} asks {@link Slot#maySend} before it sends. If not, a call counts as sent once it runs. */
    default boolean asksBeforeSending() {
        return false;
    }

    /** About how much heap one call takes while it waits for its backend, besides its item. */
    default int bytesPerCall() {
        return 0;
    }

    /**
     * Checks, when a caller supplies the function, that they may use it and that whatever it names exists.
     *
     * @throws io.sluice.common.Problem if not
     */
    default void admit(Caller caller) {}

    /**
     * Checks an item before its batch is accepted.
     *
     * @throws io.sluice.common.Problem if the item does not fit, naming the field and the cause
     */
    default void check(Json item) {}

    /** The fields of an item that the task names. */
    default List<Field> fields() {
        return List.of();
    }

    /** The call for a checked item as a dry run shows it: anything that Jackson can write, and nothing secret. */
    default Object preview(Json item) {
        record ItemPreview(Json item) {}
        return new ItemPreview(item);
    }
}
