package io.sluice.client.cli;

import io.sluice.client.RefusedException;
import io.sluice.client.SluiceException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A time during which the server is away. */
final class Outage {
    private static final Duration PAUSE = Duration.ofMillis(250);

    private final Terminal terminal;
    private @Nullable Long since;

    Outage(Terminal terminal) {
        this.terminal = terminal;
    }

    /** Whether the refusal only says that Sluice is away. A proxy may then answer anything, but without a code. */
    static boolean isShownBy(RefusedException refusal) {
        return refusal.status() >= 500 || refusal.code().isEmpty();
    }

    /** Returns when it is time to try again, or throws the failure if the outage has lasted that long. */
    void awaitNextTry(SluiceException failure, Duration atMost) throws InterruptedException {
        long now = System.nanoTime();
        if (now - (since == null ? now : since) >= atMost.toNanos()) {
            throw failure;
        } else if (since == null) {
            since = now;
            terminal.note("Sluice does not answer. Trying again for " + Text.duration(atMost) + ".");
        }
        Thread.sleep(PAUSE.toMillis());
    }

    void end() {
        if (since != null) {
            since = null;
            terminal.note("Sluice is back.");
        }
    }
}
