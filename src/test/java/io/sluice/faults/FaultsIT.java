package io.sluice.faults;

import io.sluice.testing.JarServer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Three real replicas under lock and batch load, through faults. By default a short run; {@code -Dfaults=all}, or a
 * list of rows, makes it the long one. {@code -Dseed} picks the victims and the traffic.
 */
class FaultsIT {
    private static final String ROWS = System.getProperty("faults");
    private static final long SEED = Long.getLong("seed", 1);
    private static final List<String> results = new ArrayList<>();
    private static Cluster cluster;

    static Stream<Fault> faults() {
        if (ROWS == null) {
            return Stream.of(Fault.LOST_COMMIT, Fault.FREEZE_IN_TRANSACTION, Fault.DATABASE_CRASH, Fault.KILL);
        }
        return ROWS.equals("all")
                ? Stream.of(Fault.values())
                : Stream.of(ROWS.split(",", -1)).map(Fault::labelled);
    }

    @ParameterizedTest
    @MethodSource("faults")
    void thePromisesHoldThrough(Fault fault) throws Exception {
        if (cluster == null || cluster.layout != fault.layout) {
            closeCluster();
            cluster = new Cluster(fault.layout);
        }
        cluster.awaitWhole();
        long seed = SEED * 1_000_003 + fault.label().hashCode();
        try (Traffic traffic = new Traffic(fault.label() + results.size(), cluster.apis(), seed)) {
            Trial trial = new Trial(cluster, traffic, seed, ROWS != null);
            try {
                trial.run(fault);
                record(fault, "held", trial);
            } catch (RuntimeException | AssertionError e) {
                record(fault, "FAILED", trial);
                cluster.replicas.stream().map(JarServer::log).forEach(System.err::println);
                closeCluster();
                throw e;
            }
        }
    }

    private static void record(Fault fault, String verdict, Trial trial) {
        results.add("| `%s` | %s | %s |".formatted(fault.label(), verdict, String.join("; ", trial.findings)));
        System.out.println(results.getLast());
    }

    private static void closeCluster() throws Exception {
        if (cluster != null) {
            cluster.close();
            cluster = null;
        }
    }

    @AfterAll
    static void printResults() throws Exception {
        closeCluster();
        System.out.printf("%nSeed %d%n%n| Fault | Result | Seen |%n|---|---|---|%n", SEED);
        results.forEach(System.out::println);
    }
}
