package io.sluice.dispatch;

import io.sluice.function.Reply;
import io.sluice.queue.Stage;
import org.jspecify.annotations.Nullable;

/** What becomes of a confirming item. */
sealed interface Finding {
    /**
     * It stays confirming.
     *
     * @param error null to keep the one that it has
     * @param counts whether the wait after the next inquiry is to be longer
     */
    record AskAgain(Purpose next, long at, @Nullable String error, boolean counts) implements Finding {}

    /** It ends, with the inquiry's answer as its output. */
    record Answered(Stage stage, Reply reply, @Nullable String error) implements Finding {}

    /**
     * It keeps its call's answer. One that is to be sent again stays {@link Stage#DOUBTED}, so that a refusal of the
     * repeat as a duplicate is asked about too.
     */
    record Concluded(Stage stage, String error) implements Finding {}
}
