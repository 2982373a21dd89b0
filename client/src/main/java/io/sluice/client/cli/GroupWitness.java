package io.sluice.client.cli;

import io.sluice.client.cli.Signals.Signal;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;

/**
 * Tells a signal for the whole process group, such as Ctrl-C, from one for this process alone. The command has already
 * had the first kind, and must not get it twice. Java does not say who sent a signal, so a {@code cat} waits in the
 * group, and dies of the signals that reach it.
 */
final class GroupWitness implements AutoCloseable {
    private Process cat = start();

    GroupWitness() throws IOException {}

    boolean alsoGot(Signal signal) throws IOException, InterruptedException {
        if (echoes()) {
            return false;
        }
        int status = cat.waitFor();
        cat = Helpers.despiteSignals(GroupWitness::start);
        return status == Exit.bySignal(signal.number());
    }

    private boolean echoes() {
        try {
            cat.getOutputStream().write('\n');
            cat.getOutputStream().flush();
            return cat.getInputStream().read() >= 0;
        } catch (IOException dead) {
            return false;
        }
    }

    private static Process start() throws IOException {
        return new ProcessBuilder("cat").redirectError(Redirect.DISCARD).start();
    }

    @Override
    public void close() {
        cat.destroyForcibly();
    }
}
