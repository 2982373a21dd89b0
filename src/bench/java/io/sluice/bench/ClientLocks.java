package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

/** Locks as a Java application takes them: 64 threads share one client, in a JVM apart from the server's. */
final class ClientLocks {
    private ClientLocks() {}

    static void cycles(Trial trial) {
        if (trial.deployment() instanceof Valkey.BareScript script) {
            script.measure(trial);
        } else {
            measure(trial, "cycles");
        }
    }

    static void handOffs(Trial trial) {
        measure(trial, "hand-offs");
    }

    private static void measure(Trial trial, String work) {
        Deployment.JavaLocks locks = (Deployment.JavaLocks) trial.deployment();
        Options options = trial.options();
        List<?> arguments = List.of(
                locks.url(),
                work,
                Headline.CLIENTS,
                options.warmUp().toMillis(),
                trial.duration().toMillis(),
                options.repeats());
        new ClientProgram(trial, locks.clientProgram(), arguments).readFigures(trial::record);
        assertThat(locks.holdsAny("cycle/")).as("locks left held").isFalse();
    }
}
