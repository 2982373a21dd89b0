package io.sluice.dispatch;

import io.sluice.function.Task;
import io.sluice.function.run.Inquiring;
import io.sluice.function.run.Inquiry;
import io.sluice.function.run.Supervised;
import org.jspecify.annotations.Nullable;

/**
 * An item's column {@code sent_to}. A pool's function may change at any time, so each claim stores what must later be
 * known of where its call went: which backend to ask about it, or that it went to a program, which outlives a crash.
 */
final class SentTo {
    /** No {@link Inquiry#recipient} can be mistaken for it, as each has a space. */
    private static final String A_PROGRAM = "program";

    private SentTo() {}

    /** Null if the function has no inquiry and is no program. */
    static @Nullable String of(Task function) {
        Inquiry inquiry = Inquiring.inquiryOf(function);
        if (inquiry != null) {
            return inquiry.recipient();
        }
        return function instanceof Supervised ? A_PROGRAM : null;
    }

    static boolean isProgram(@Nullable String sentTo) {
        return A_PROGRAM.equals(sentTo);
    }

    static boolean isBackendOf(String sentTo, Task function) {
        return sentTo.startsWith(function.backend() + " ");
    }
}
