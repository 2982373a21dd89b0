package io.sluice.faults.soak;

import io.sluice.faults.Timing;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;

/** Starts a random fault every few seconds, while earlier ones go on. */
final class FaultSchedule {
    private static final Duration PACE = Duration.ofMillis(2_600);
    private static final int NOBODY = -1;

    /** A fault waits this long at most for its victim to be at work. */
    private static final Duration AMBUSH = Duration.ofSeconds(2);

    /** Only a replica that has had 10 s without trouble takes others for dead, so one is spared for a while. */
    private static final int SPARED_FOR_FAULTS = 12;

    final Queue<Fault> done = new ConcurrentLinkedQueue<>();

    private final Deployment deployment;
    private final Balancer sluice;
    private final MoodyBank bank;
    private final Ledger ledger;
    private final Random random;

    /** The latest fault of each target: a replica's number, or a {@link FaultKind.Target}. */
    private final Map<Object, Thread> latest = new HashMap<>();

    record Fault(FaultKind kind, int victim, String details, long began, long ended) {
        @Override
        public String toString() {
            return "FAULT %s%s until %s %s"
                    .formatted(
                            kind.label(),
                            victim == NOBODY ? "" : " of replica " + victim,
                            Timing.onTheClock(ended),
                            details);
        }
    }

    FaultSchedule(Deployment deployment, Balancer sluice, MoodyBank bank, Ledger ledger, Random random) {
        this.deployment = deployment;
        this.sluice = sluice;
        this.bank = bank;
        this.ledger = ledger;
        this.random = random;
    }

    /** Returns when the last fault has been undone. */
    void run(int faults) throws InterruptedException {
        Deque<FaultKind> deck = new ArrayDeque<>();
        int firstSpared = random.nextInt(deployment.replicas().size());
        long due = System.nanoTime();
        for (int number = 0; number < faults; number++) {
            if (deck.isEmpty()) {
                deck.addAll(FaultKind.shuffledDeck(deployment.database() != null, random));
            }
            due += random.nextLong(PACE.toNanos() / 4, PACE.toNanos() * 7 / 4);
            Thread.sleep(Duration.ofNanos(due - System.nanoTime()));
            FaultKind kind = deck.remove();
            int spared = (firstSpared + number / SPARED_FOR_FAULTS)
                    % deployment.replicas().size();
            Object target = firstFree(kind.hitsOneReplica() ? victims(spared) : List.of(kind.target));
            int victim = target instanceof Integer replica ? replica : NOBODY;
            Saboteur saboteur = new Saboteur(deployment, bank, victim, new Random(random.nextLong()));
            latest.put(target, Thread.startVirtualThread(() -> inflict(kind, saboteur)));
        }
        for (Thread fault : latest.values()) {
            fault.join();
        }
        IntStream.range(0, deployment.replicas().size()).forEach(this::reviveIfItEndedByItself);
    }

    /** One fault in eight may hit any replica, so that at times all are in trouble. */
    private List<Integer> victims(int spared) {
        List<Integer> victims = new ArrayList<>(
                IntStream.range(0, deployment.replicas().size()).boxed().toList());
        if (random.nextInt(8) > 0 && victims.size() > 1) {
            victims.remove(/* index */ spared);
        }
        Collections.shuffle(victims, random);
        return victims;
    }

    private Object firstFree(List<?> targets) throws InterruptedException {
        while (true) {
            for (Object target : targets) {
                if (!latest.containsKey(target) || !latest.get(target).isAlive()) {
                    return target;
                }
            }
            Thread.sleep(50);
        }
    }

    private void inflict(FaultKind kind, Saboteur saboteur) {
        try {
            if (kind.hitsOneReplica()) {
                reviveIfItEndedByItself(saboteur.victim());
                // A process that is alone gets more time, since nothing else works between its faults.
                bank.awaitCalls(saboteur.victim(), deployment.replicas().size() == 1 ? 100 : 8, AMBUSH);
            }
            if (kind.silencesItsVictim()) {
                sluice.ailing.add(saboteur.victim());
            }
            long began = System.nanoTime();
            String details = saboteur.inflict(kind);
            Fault fault = new Fault(kind, saboteur.victim(), details, began, System.nanoTime());
            done.add(fault);
            System.out.println(Timing.onTheClock(began) + " " + fault);
        } catch (RuntimeException | AssertionError e) {
            ledger.surprise("Replica %d did not get over a %s: %s".formatted(saboteur.victim(), kind.label(), e));
        } finally {
            sluice.ailing.remove(saboteur.victim());
        }
    }

    private void reviveIfItEndedByItself(int replica) {
        Process process = deployment.replicas().get(replica).process();
        if (!process.isAlive()) {
            ledger.surprise("Replica %d ended by itself, with status %d".formatted(replica, process.exitValue()));
            deployment.replicas().get(replica).launch().awaitReady();
        }
    }
}
