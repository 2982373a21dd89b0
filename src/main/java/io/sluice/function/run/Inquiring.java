package io.sluice.function.run;

import io.sluice.function.Task;
import org.jspecify.annotations.Nullable;

/** A task that may have harmless ways to ask its backend about a call, or about its health. */
public interface Inquiring extends Task {
    @Nullable
    Inquiry inquiry();

    /** A task that succeeds if the backend is up. It does not read its call's item. */
    @Nullable
    Task probe();

    static @Nullable Inquiry inquiryOf(@Nullable Task task) {
        return task instanceof Inquiring inquiring ? inquiring.inquiry() : null;
    }

    static @Nullable Task probeOf(@Nullable Task task) {
        return task instanceof Inquiring inquiring ? inquiring.probe() : null;
    }
}
