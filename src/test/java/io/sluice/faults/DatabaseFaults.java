package io.sluice.faults;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicInteger;

/** What can happen to the database, and what must hold then besides the promises. */
final class DatabaseFaults {
    private DatabaseFaults() {}

    /** A stranded claim would keep its pool from emptying, which every trial waits for. */
    static void loseRepliesToCommits(Trial trial) {
        AtomicInteger lost = new AtomicInteger();
        for (Link link : trial.cluster.links) {
            link.beforeReplyTo("COMMIT", () -> {
                boolean lose = trial.random.nextInt(8) == 0;
                lost.addAndGet(lose ? 1 : 0);
                return !lose;
            });
        }
        Timing.until("lost replies", () -> lost.get() >= (trial.isLong ? 100 : 30));
        trial.cluster.links.forEach(Link::heal);
        trial.traffic.awaitProgress(Cluster.ALL);
        trial.findings.add(lost + " replies lost");
        trial.expectNoUnknown();
    }

    static void crash(Trial trial) {
        long newest = trial.cluster.newestReplica();
        trial.cluster.postgres.crash();
        Timing.pause(ofSeconds(trial.isLong ? 20 : 4));
        trial.cluster.postgres.start();
        resume(trial);
        if (trial.isLong) {
            assertThat(trial.cluster.newestReplica())
                    .as("nobody was taken for dead")
                    .isEqualTo(newest);
        }
    }

    static void killPrimary(Trial trial) {
        Patroni.Node old = trial.cluster.patroni.awaitPrimary();
        old.kill();
        trial.cluster.patroni.awaitSuccessorOf(old);
        resume(trial);
        old.start();
    }

    static void partitionPrimary(Trial trial) {
        Patroni.Node old = trial.cluster.patroni.awaitPrimary();
        old.partition();
        trial.cluster.patroni.awaitSuccessorOf(old);
        resume(trial);
        old.heal();
    }

    private static void resume(Trial trial) {
        trial.note("all resumed in", trial.traffic.awaitProgress(Cluster.ALL));
        trial.bound("answers within", trial.slowestAnswerOf(Cluster.ALL), ofSeconds(10));
        trial.expectNoUnknown();
    }
}
