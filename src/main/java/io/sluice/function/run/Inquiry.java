package io.sluice.function.run;

import io.sluice.function.Outcome;
import io.sluice.function.Reply;
import io.sluice.function.Task;
import io.sluice.json.Json;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How to ask a backend what became of a call. Its methods do no I/O, so the store's writer may call them. */
public interface Inquiry {
    /**
     * When to ask. Each time counts from the end of the call.
     *
     * @param every the first interval, which grows
     * @param notFoundAfter from then on a 404 may mean that the call never arrived; null if it never means that
     */
    record Schedule(
            Duration every, Duration giveUpAfter, @Nullable Duration notFoundAfter) {}

    Schedule schedule();

    /** Whom the function's calls go to: its backend, a space, and a digest of its path and credentials. */
    String recipient();

    /** Whether an answer that asks for a retry also names a failure, which later inquiries may be told of. */
    boolean mayRemember(Reply refusal);

    /** Whether it names the call by something in the call's own answer, and so asks about that one attempt. */
    boolean usesAnswer();

    /** The item's values that it asks by, always in the same order. Null if the item does not fit it. */
    @Nullable
    List<String> askedBy(Json item);

    /** False if that answer lacks what the inquiry needs from it. */
    boolean canAskAbout(Reply answer);

    /**
     * The task that asks about a call which got that answer. It ends {@link Outcome.Succeeded} only if the backend says
     * that the call succeeded, and {@link Outcome.Refused} only if it says that the call failed. Any other outcome
     * tells nothing about the call.
     */
    Task about(Reply answer);
}
