package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** One Java client keeps leases of 10 s alive, for three times as long. */
final class ClientLeases {
    private static final int SECONDS = 30;

    private ClientLeases() {}

    static void many(Trial trial) {
        keep(trial, 10_000, 1, () -> {});
        assertThat(trial.sluice().holdsAny("kept/")).isFalse();
    }

    /** The client begins with the first replica. */
    static void withAReplicaKilled(Trial trial) {
        keep(trial, 1_000, 3, trial.sluice().replica(0).process()::destroyForcibly);
    }

    private static void keep(Trial trial, int leases, int replicas, Runnable onceHeld) {
        List<Object> arguments = new ArrayList<>(List.of(trial.options().scaled(leases), SECONDS));
        IntStream.range(0, replicas)
                .forEach(i -> arguments.add(trial.sluice().api(i).base()));
        ClientProgram client = new ClientProgram(trial, "KeepLeases", arguments);
        client.expectLine("holding");
        onceHeld.run();
        client.readFigures(trial::record);
    }
}
