package io.sluice.faults;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.faults.History.Probe;
import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.JarServer;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** What can happen to one replica, and what must hold then besides the promises. */
final class ReplicaFaults {
    private static final String REPLICAS = "SELECT count(*) FROM replicas";

    private ReplicaFaults() {}

    static void kill(Trial trial) {
        Api doomed = trial.api(trial.victim);
        Api survivor = trial.api(trial.others.getFirst());
        String lock = "/locks/" + UUID.randomUUID();
        Answer grant = doomed.post(lock, "{\"ttl\": \"1h\"}").expect(201);
        var _ = doomed.async(api -> api.post(lock, "{\"wait\": \"5m\"}"));
        Timing.until("a waiter", () -> survivor.get(lock).number("/waiting") == 1);

        trial.cluster.replicas.get(trial.victim).kill();
        long killed = System.nanoTime();
        Duration lapsed =
                Timing.until("its waiter to lapse", () -> survivor.get(lock).number("/waiting") == 0);
        Timing.until("its eviction", () -> trial.cluster.query(REPLICAS) == 2);
        trial.bound("pools taken over in", Timing.since(killed), ofSeconds(10));
        trial.traffic.awaitProgress(trial.others);
        trial.bound("sending again in", trial.longestSilence(), Traffic.SLOT_TAKEN_FOR.plusSeconds(10));
        trial.bound("waiter lapsed in", lapsed, ofSeconds(5));
        othersWentOn(trial);

        survivor.post(lock).expectProblem(409, "lock-held");
        survivor.with("Lease-Id", grant.text("/lease")).delete(lock).expect(204);
        assertThat(survivor.post(lock).expect(201).number("/fence")).isGreaterThan(grant.number("/fence"));
    }

    static void freeze(Trial trial) {
        trial.cluster.signal(trial.victim, "STOP");
        thawOnceTakenForDead(trial);
    }

    static void freezeInTransaction(Trial trial) {
        Link link = trial.cluster.links.get(trial.victim);
        CompletableFuture<Boolean> frozen = new CompletableFuture<>();
        link.beforeReplyTo("BEGIN", () -> {
            link.heal();
            trial.cluster.signal(trial.victim, "STOP");
            return frozen.complete(true);
        });
        frozen.orTimeout(1, TimeUnit.MINUTES).join();
        thawOnceTakenForDead(trial);
    }

    private static void thawOnceTakenForDead(Trial trial) {
        long thawed;
        try {
            Timing.until("its eviction", () -> trial.cluster.query(REPLICAS) == 2);
            Timing.pause(ofSeconds(1));
        } finally {
            thawed = System.nanoTime();
            trial.cluster.signal(trial.victim, "CONT");
        }
        Timing.until("its return", () -> trial.cluster.query(REPLICAS) == 3);
        // A replica's id is the store's clock when it joined.
        long age = trial.cluster.query("SELECT store_clock() - max(id) FROM replicas");
        long rejoined = System.nanoTime() - age * 1_000;
        trial.traffic.awaitProgress(Cluster.ALL);
        othersWentOn(trial);
        if (trial.isLong) {
            assertThat(trial.history.calls)
                    .as("calls that it started between waking and joining again")
                    .noneMatch(
                            call -> call.replica() == trial.victim && call.began() > thawed && call.began() < rejoined);
        }
    }

    static void cutOff(Trial trial) {
        Api alone = trial.api(trial.victim);
        trial.cluster.links.get(trial.victim).cut();
        Timing.until(
                "unreadiness", () -> alone.get("/actuator/health/readiness").status() == 503);
        alone.get("/actuator/health/liveness").expect(200);
        List<Integer> victim = List.of(trial.victim);
        Timing.until(
                "two refusals",
                () -> trial.probesOf(victim).stream()
                                .filter(probe -> probe.status() == 503)
                                .count()
                        >= 2);
        trial.bound("503 within", trial.slowestAnswerOf(victim), ofSeconds(10));

        trial.cluster.links.get(trial.victim).heal();
        trial.note("back in", trial.traffic.awaitProgress(Cluster.ALL));
        trial.cluster.replicas.get(trial.victim).awaitReady();
        othersWentOn(trial);
        // The others took its calls for lost; its late results must have put that right.
        trial.expectNoUnknown();
    }

    static void restartInTurn(Trial trial) {
        for (JarServer replica : trial.cluster.replicas) {
            replica.stop().launch().awaitReady();
            trial.traffic.awaitProgress(Cluster.ALL);
        }
        trial.bound("pools moved within", trial.longestSilence(), ofSeconds(2));
        trial.expectNoUnknown();
    }

    static void runWithClockAhead(Trial trial) {
        String date = trial.api(0).get("/pools").header("Date");
        assertThat(ZonedDateTime.parse(date, DateTimeFormatter.RFC_1123_DATE_TIME)
                        .toInstant())
                .isAfter(Instant.now().plusSeconds(150));
        String lock = "/locks/" + UUID.randomUUID();
        trial.api(1).post(lock, "{\"ttl\": \"1m\"}").expect(201);
        trial.api(0).post(lock).expectProblem(409, "lock-held");
        String expiry = trial.api(0).post(lock + "/ahead", "{\"ttl\": \"1m\"}").text("/expiresAt");
        assertThat(Instant.parse(expiry)).isBetween(Instant.now(), Instant.now().plusSeconds(60));

        long newest = trial.cluster.newestReplica();
        Timing.pause(ofSeconds(8));
        trial.traffic.awaitProgress(Cluster.ALL);
        assertThat(trial.cluster.newestReplica())
                .as("nobody was taken for dead")
                .isEqualTo(newest);
        assertThat(trial.probesOf(Cluster.ALL)).extracting(Probe::status).containsOnly(201);
        trial.expectNoUnknown();
    }

    private static void othersWentOn(Trial trial) {
        trial.bound("others stalled", trial.slowestAnswerOf(trial.others), ofSeconds(3));
        if (trial.isLong) {
            assertThat(trial.probesOf(trial.others)).extracting(Probe::status).containsOnly(201);
        }
    }
}
