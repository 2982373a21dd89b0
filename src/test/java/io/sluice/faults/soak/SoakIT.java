package io.sluice.faults.soak;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sluice.faults.Finding;
import io.sluice.faults.Timing;
import io.sluice.testing.Api;
import io.sluice.testing.JarServer;
import io.sluice.testing.Programs;
import io.sluice.testing.StoreKind;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Random faults and operators' actions on all features, checked against the bank's and the clients' own records.
 * {@code -Dsoak} is the number of faults. {@code -Dseed} is new for each run unless it is given.
 */
@EnabledIfSystemProperty(named = "soak", matches = ".+")
class SoakIT {
    private static final long SEED = Long.getLong("seed", new Random().nextInt(1_000_000_000));
    private static final int FINDINGS_SHOWN = 8;

    @ParameterizedTest
    @EnumSource
    void thePromisesHold(StoreKind store) throws Exception {
        int faults = faultsOn(store);
        assumeTrue(faults > 0);
        Programs.require("curl");
        String title = "Soak of %d faults on %s with -Dseed=%d".formatted(faults, store, SEED);
        System.out.println(title);
        long began = System.nanoTime();
        Random seeds = new Random(SEED + store.name().hashCode());
        Ledger ledger = new Ledger(PoolPlan.all());
        try (MoodyBank bank = new MoodyBank(ledger, store, new Random(seeds.nextLong()));
                Deployment deployment = Deployment.start(store, bank.commandSettings());
                JavaClient client = new JavaClient(deployment.apis(), ledger)) {
            Balancer sluice = new Balancer(deployment.apis(), ledger);
            FaultSchedule schedule = new FaultSchedule(deployment, sluice, bank, ledger, new Random(seeds.nextLong()));
            try (Users users = new Users(sluice, ledger, bank, seeds)) {
                users.start(client);
                schedule.run(faults);
                users.settle();
            }

            String logs = deployment.replicas().stream().map(JarServer::log).collect(joining());
            Summary summary = new Summary(ledger, schedule.done, sluice.unanswered, logs);
            System.out.printf(
                    "%n%s, in %d s%n%n%s%n%n%s%n%d grants through the Java client; %d calls held up by a freeze%n%n",
                    title,
                    Timing.since(began).toSeconds(),
                    summary.table(),
                    summary.totals(),
                    client.grants.get(),
                    bank.heldUpByFreezes.get());
            List<Finding> findings = audit(ledger);
            Evidence evidence = new Evidence(ledger, schedule.done);
            Path folder = Path.of("target", "soak", SEED + "-" + store);
            evidence.writeTo(folder, findings, deployment.replicas());
            System.out.println("The findings, the records and the replicas' logs are in " + folder);
            if (!findings.isEmpty()) {
                Api api = deployment.apis().getFirst();
                String explained = findings.stream()
                        .limit(FINDINGS_SHOWN)
                        .map(finding -> evidence.explain(finding) + evidence.historiesOf(finding, api))
                        .collect(joining("\n\n"));
                fail("%s: %d findings, all listed in %s%n%n%s".formatted(title, findings.size(), folder, explained));
            }
        }
    }

    /** SQLite gets a tenth of the faults, unless {@code -Dstore} gives all to one store. */
    private static int faultsOn(StoreKind store) {
        int all = Integer.parseInt(System.getProperty("soak"));
        String only = System.getProperty("store");
        if (only != null) {
            return StoreKind.valueOf(only.toUpperCase(Locale.ROOT)) == store ? all : 0;
        }
        return store == StoreKind.SQLITE ? all / 10 : all - all / 10;
    }

    static List<Finding> audit(Ledger ledger) {
        return Stream.of(
                        BatchAudit.findings(ledger),
                        CapAudit.findings(ledger),
                        LockAudit.findings(ledger),
                        List.copyOf(ledger.surprises))
                .flatMap(List::stream)
                .toList();
    }
}
