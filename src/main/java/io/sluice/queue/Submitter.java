package io.sluice.queue;

import io.sluice.common.Caller;
import io.sluice.common.Text;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a batch came from.
 *
 * @param name the token's; null for a batch from before that was kept
 * @param traceparent the W3C trace context that the batch's calls carry on
 */
public record Submitter(@Nullable String name, @Nullable String traceparent) {
    static final int LONGEST_NAME = 100;

    private static final Pattern TRACEPARENT =
            Pattern.compile("00-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}");

    /** A malformed traceparent is ignored, as its standard asks: tracing must never stop a payment. */
    public static Submitter of(Caller caller, @Nullable String traceparent) {
        boolean valid = traceparent != null && TRACEPARENT.matcher(traceparent).matches();
        return new Submitter(Text.line(caller.name(), LONGEST_NAME), valid ? traceparent : null);
    }
}
