package io.sluice.client.cli;

import java.io.IOException;

/**
 * A helper process begins in this process group, so a Ctrl-C that is meant for the command can end it as it starts. It
 * has done nothing by then, and is started again.
 */
final class Helpers {
    /** Enough for a key that is held down. */
    private static final int MOST_ATTEMPTS = 50;

    interface Attempt<T> {
        T run() throws IOException, InterruptedException;
    }

    private Helpers() {}

    static <T> T despiteSignals(Attempt<T> attempt) throws IOException, InterruptedException {
        for (int attempts = 1; ; attempts++) {
            try {
                return attempt.run();
            } catch (IOException e) {
                if (attempts == MOST_ATTEMPTS) {
                    throw e;
                }
            }
        }
    }
}
