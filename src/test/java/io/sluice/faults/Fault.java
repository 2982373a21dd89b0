package io.sluice.faults;

import io.sluice.faults.Cluster.Layout;
import java.util.Locale;
import java.util.function.Consumer;

/** The rows of the fault table. Neighbours with the same layout share a cluster. */
enum Fault {
    LOST_COMMIT(Layout.DIRECT, DatabaseFaults::loseRepliesToCommits),
    FREEZE(Layout.DIRECT, ReplicaFaults::freeze),
    FREEZE_IN_TRANSACTION(Layout.DIRECT, ReplicaFaults::freezeInTransaction),
    CUT_OFF(Layout.DIRECT, ReplicaFaults::cutOff),
    DATABASE_CRASH(Layout.DIRECT, DatabaseFaults::crash),
    ROLLING_RESTART(Layout.DIRECT, ReplicaFaults::restartInTurn),
    KILL(Layout.DIRECT, ReplicaFaults::kill),
    CLOCK_AHEAD(Layout.SKEWED, ReplicaFaults::runWithClockAhead),
    PGBOUNCER(Layout.POOLED, ReplicaFaults::freezeInTransaction),
    PRIMARY_PARTITIONED(Layout.PATRONI, DatabaseFaults::partitionPrimary),
    PRIMARY_KILLED(Layout.PATRONI, DatabaseFaults::killPrimary);

    final Layout layout;

    @SuppressWarnings("ImmutableEnumChecker") // Each is a static method.
    private final Consumer<Trial> script;

    Fault(Layout layout, Consumer<Trial> script) {
        this.layout = layout;
        this.script = script;
    }

    static Fault labelled(String label) {
        return valueOf(label.toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Returns once the cluster has recovered. */
    void inflict(Trial trial) {
        script.accept(trial);
    }
}
