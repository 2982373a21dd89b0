package io.sluice.function;

/** A function with its settings bound, ready to be called for any item. */
@FunctionalInterface
public interface Task {
    /**
     * Does the work for one item, on a virtual thread. An interrupt means "stop now". An exception counts as
     * {@link Outcome.MaybeApplied}.
     */
    Outcome run(Call call) throws Exception;

    default Terms terms() {
        return Terms.CAUTIOUS;
    }

    /** Calls to one backend back off together. For HTTP it is the origin. */
    default String backend() {
        return getClass().getName();
    }
}
