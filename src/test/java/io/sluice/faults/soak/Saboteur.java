package io.sluice.faults.soak;

import io.sluice.faults.Link;
import io.sluice.faults.Timing;
import io.sluice.faults.soak.MoodyBank.Mood;
import io.sluice.testing.JarServer;
import io.sluice.testing.Programs;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Does one fault, and undoes it. {@code victim} is a replica, if the fault hits one. */
record Saboteur(Deployment deployment, MoodyBank bank, int victim, Random random) {
    private static final int MOST_STARTS = 5;

    /** Returns the details, for the list of faults. */
    String inflict(FaultKind kind) {
        return switch (kind) {
            case KILL -> kill();
            case RESTART -> restart();
            case FREEZE -> freeze();
            case FREEZE_IN_TRANSACTION -> freezeInTransaction();
            case CUT -> cut();
            case LOST_COMMIT_REPLIES -> loseCommitReplies();
            case LATE_DELIVERY -> deliverLate();
            case SLOW_LINKS -> slowTheLinks();
            case DATABASE_CRASH -> crashTheDatabase();
            case BANK_TROUBLE -> upsetTheBank();
        };
    }

    private String kill() {
        replica().kill();
        pause(0, 1_000);
        return startAgain();
    }

    private String restart() {
        replica().process().destroy();
        replica().process().onExit().orTimeout(90, TimeUnit.SECONDS).join();
        return startAgain();
    }

    /** A replica does not start while its database is down. */
    private String startAgain() {
        for (int starts = 1; ; starts++) {
            try {
                replica().launch().awaitReady();
                return starts == 1 ? "" : "started " + starts + " times";
            } catch (AssertionError didNotStart) {
                if (starts == MOST_STARTS || deployment.database() == null) {
                    throw didNotStart;
                }
            }
        }
    }

    private String freeze() {
        signal("STOP");
        return thawLater();
    }

    private String freezeInTransaction() {
        CompletableFuture<Boolean> caught = new CompletableFuture<>();
        link().beforeReplyThatLeaves(true, () -> {
            synchronized (caught) {
                if (!caught.isDone()) {
                    signal("STOP");
                    caught.complete(true);
                }
            }
            return true;
        });
        boolean inTime =
                caught.copy().completeOnTimeout(false, 2, TimeUnit.SECONDS).join();
        synchronized (caught) {
            caught.complete(false);
        }
        link().heal();
        return inTime ? thawLater() : freeze() + "no transaction came, so it froze outside one";
    }

    private String thawLater() {
        outage();
        bank.noteThaw(victim);
        signal("CONT");
        return "";
    }

    private String cut() {
        link().cut();
        outage();
        link().heal();
        return "";
    }

    /** Half of all outages are long enough for the others to take the replica for dead. */
    private void outage() {
        if (random.nextBoolean()) {
            pause(1_200, 3_000);
        } else {
            pause(4_500, 6_000);
        }
    }

    /** A write that is one statement has no COMMIT, so half of these faults go by the end of any transaction. */
    private String loseCommitReplies() {
        AtomicInteger lost = new AtomicInteger();
        if (random.nextBoolean()) {
            link().beforeReplyTo("COMMIT", () -> !oneIn(8, lost));
        } else {
            link().beforeReplyThatLeaves(false, () -> !oneIn(16, lost));
        }
        pause(1_500, 3_000);
        link().heal();
        return lost + " replies";
    }

    private String deliverLate() {
        AtomicInteger late = new AtomicInteger();
        link().deliverLate(() -> Duration.ofMillis(oneIn(80, late) ? lateMillis() : 0));
        pause(1_500, 3_000);
        link().heal();
        return late + " requests";
    }

    /** Mostly short, since a late request can hold up the writes of all replicas. */
    private int lateMillis() {
        return random.nextInt(20, random.nextInt(4) == 0 ? 2_500 : 400);
    }

    private boolean oneIn(int odds, AtomicInteger hits) {
        boolean hit = random.nextInt(odds) == 0;
        hits.addAndGet(hit ? 1 : 0);
        return hit;
    }

    private String slowTheLinks() {
        int millis = random.nextInt(2, 6);
        deployment.links().forEach(link -> link.setRoundTrip(Duration.ofMillis(millis)));
        pause(15_000, 30_000);
        deployment.links().forEach(link -> link.setRoundTrip(Duration.ZERO));
        return millis + " ms";
    }

    private String crashTheDatabase() {
        deployment.database().crash();
        pause(0, 3_000);
        deployment.database().start();
        return "";
    }

    private String upsetTheBank() {
        Mood mood = List.of(Mood.DOWN, Mood.OVERLOADED, Mood.SILENT).get(random.nextInt(3));
        bank.mood = mood;
        pause(500, 2_500);
        bank.mood = Mood.USUAL;
        return mood.toString();
    }

    private void pause(int leastMillis, int mostMillis) {
        Timing.pause(Duration.ofMillis(random.nextInt(leastMillis, mostMillis)));
    }

    private void signal(String name) {
        Programs.signal(name, replica().process().pid());
    }

    private JarServer replica() {
        return deployment.replicas().get(victim);
    }

    private Link link() {
        return deployment.links().get(victim);
    }
}
