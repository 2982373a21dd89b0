package io.sluice.function.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.function.run.Received;

/**
 * How a program ended.
 *
 * @param number its exit code, or the signal that killed it
 * @param leftProcesses whether it ended by itself, and processes that it had started then had to be killed
 * @param stdout the beginning of its output
 * @param stderr the end of what it wrote there, or else why it was not started
 */
record Exit(Kind kind, int number, boolean leftProcesses, Received stdout, String stderr) {
    /** The supervisor reports these by their position. */
    enum Kind {
        NOT_STARTED,
        EXITED,
        SIGNALLED,
        TIMED_OUT,
        INTERRUPTED,
        SUPERVISOR_DIED
    }

    static Exit withoutOutput(Kind kind, String cause) {
        return new Exit(kind, 0, false, new Received(new byte[0], UTF_8, true), cause);
    }
}
