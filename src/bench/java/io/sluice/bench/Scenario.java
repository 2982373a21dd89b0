package io.sluice.bench;

import static io.sluice.bench.Subject.CONSUL;
import static io.sluice.bench.Subject.DB_SCHEDULER;
import static io.sluice.bench.Subject.ETCD_GRPC;
import static io.sluice.bench.Subject.ETCD_HTTP;
import static io.sluice.bench.Subject.GRAPHILE_WORKER;
import static io.sluice.bench.Subject.JOBRUNR;
import static io.sluice.bench.Subject.POSTGRES;
import static io.sluice.bench.Subject.REDISSON;
import static io.sluice.bench.Subject.RESTATE;
import static io.sluice.bench.Subject.SQLITE;
import static io.sluice.bench.Subject.VALKEY;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Something to measure.
 *
 * @param usual the systems that it runs on unless others are named
 * @param able all that it can run on
 */
record Scenario(String group, String name, Setup setup, Consumer<Trial> work, List<Subject> usual, List<Subject> able) {
    private static final List<Subject> SLUICE = List.of(SQLITE, POSTGRES);
    private static final List<Subject> EMBEDDED = List.of(SQLITE);
    private static final List<Subject> SHARED = List.of(POSTGRES);
    private static final List<Subject> LOCKS = List.of(SQLITE, POSTGRES, ETCD_HTTP, ETCD_GRPC, CONSUL);
    private static final List<Subject> HTTP_LOCKS = List.of(SQLITE, POSTGRES, ETCD_HTTP, CONSUL);
    private static final List<Subject> QUEUES =
            List.of(SQLITE, POSTGRES, DB_SCHEDULER, JOBRUNR, GRAPHILE_WORKER, RESTATE);

    /** In the order in which they run on a deployment: those that leave most behind come last. */
    static final List<Scenario> ALL = List.of(
            headline("locks", Headline::locks, LOCKS),
            headline("one-client", Headline::oneClient, LOCKS),
            headline("hand-offs", Headline::handOffs, LOCKS),
            headline("client-locks", ClientLocks::cycles, List.of(SQLITE, POSTGRES, REDISSON, VALKEY)),
            headline("client-hand-offs", ClientLocks::handOffs, List.of(SQLITE, POSTGRES, REDISSON)),
            headline("items", Headline::items, QUEUES),
            headline("keyed-items", Headline::keyedItems, SLUICE),
            headline("slots", Headline::slots, QUEUES),
            headline("one-item", Headline::oneItemBatches, QUEUES),
            variant("slow-sync/locks", Setup.SLOW_SYNC, Headline::locks, HTTP_LOCKS, LOCKS),
            variant("slow-sync/one-client", Setup.SLOW_SYNC, Headline::oneClient, HTTP_LOCKS, LOCKS),
            variant(
                    "slow-sync/hand-offs",
                    Setup.SLOW_SYNC,
                    Headline::handOffs,
                    List.of(SQLITE, POSTGRES, ETCD_HTTP),
                    LOCKS),
            variant(
                    "slow-sync/slots",
                    Setup.SLOW_SYNC,
                    Headline::slots,
                    List.of(SQLITE, POSTGRES, DB_SCHEDULER),
                    QUEUES),
            replicated("replicas/locks", Headline::locks),
            replicated("replicas/one-client", Headline::oneClient),
            replicated("replicas/hand-offs", Headline::handOffs),
            replicated("replicas/hand-off-delay", LockScenarios::acrossReplicas),
            replicated("replicas/slots", Headline::slots),
            distant("network/lone", Setup.DISTANT, Network::loneRequests),
            distant("network/locks", Setup.DISTANT, Network::locks),
            distant("network/pools", Setup.DISTANT, Network::threePools),
            distant("network/slots", Setup.DISTANT, Network::slots),
            distant("network/keyed-slots", Setup.DISTANT, Network::keyedSlots),
            distant("network/lone-on-three", Setup.THREE_DISTANT, Network::loneRequests),
            distant("network/locks-on-three", Setup.THREE_DISTANT, Network::locks),
            distant("network/pools-on-three", Setup.THREE_DISTANT, Network::threePools),
            distant("snapshot", Setup.DISTANT, OpenSnapshot::beforeAndAfter),
            variant("permits", Setup.STANDARD, PermitLatency::fromTheReserve, EMBEDDED, SLUICE),
            replicated("permits/replicas", PermitLatency::fromTheReserve),
            variant("token", Setup.TOKEN, Headline::locks, EMBEDDED, SLUICE),
            variant("jwt", Setup.JWT, Headline::locks, EMBEDDED, SLUICE),
            variant("start-up", Setup.COLD, Footprint::startUp, SLUICE, SLUICE),
            variant("idle", Setup.COUNTED, Footprint::idleQueries, SHARED, SHARED),
            new Scenario("variants", "requests", Setup.STANDARD, RequestKinds::sideBySide, EMBEDDED, SLUICE),
            own("variants", "commands", Commands::callsASecond),
            new Scenario("variants", "command-line", Setup.STANDARD, CommandLine::lockAroundNothing, EMBEDDED, SLUICE),
            own("waiting", "expiry", LockScenarios::expiry),
            own("waiting", "long-line", LockScenarios::longLine),
            own("waiting", "many-held", LockScenarios::manyHeld),
            own("waiting", "leases", ClientLeases::many),
            own("hardships", "overload", Hardships::overload),
            own("hardships", "outage", Hardships::outage),
            own("hardships", "failures", Hardships::scatteredFailures),
            wide("holds/many-keys", WideLocks::manyKeys),
            wide("holds/shared-key", WideLocks::sharedKey),
            wide("holds/permits", WideLocks::permits),
            wide("holds/watchers", WideLocks::watchers),
            wide("calls/quick", WideCalls::quickKinds),
            wide("calls/slow", WideCalls::slowKinds),
            wide("calls/callbacks", WideCalls::callbacks),
            wide("files/uploads", WideFiles::uploads),
            wide("files/columns", WideFiles::manyColumns),
            wide("files/duplicates", WideFiles::duplicates),
            wide("mending", WideBatches::mending),
            wide("competing", WideBatches::competing),
            wide("clients/batch", WideClients::batchInJava),
            wide("clients/holds", WideClients::holdsInJava),
            wide("clients/command-line", WideClients::commandLine),
            wide("operators", WideOperators::manyPools),
            new Scenario("wide", "server-tls", Setup.EQUIPPED, ServerTls::besidePlain, EMBEDDED, EMBEDDED),
            wide("templates", GoWide::templates),
            wide("lock-keys", GoWide::lockKeys),
            wide("large-items", GoWide::largeItems),
            wide("batch-life", BatchLife::withEveryStep),
            wide("pools", GoWide::pools),
            wide("calls-at-once", GoWide::callsAtOnce),
            wide("waiting-batches", GoWide::waitingBatches),
            own("hardships", "held-key", Hardships::heldKey),
            new Scenario("keys", "lock-holders/many-keys", Setup.STANDARD, LockHolders::manyKeys, SLUICE, SLUICE),
            new Scenario("keys", "lock-holders/hot-key", Setup.STANDARD, LockHolders::hotKey, SLUICE, SLUICE),
            heavy("dry-runs", HeavyWork::dryRuns),
            heavy("large-outputs", HeavyWork::largeOutputs),
            heavy("many-indexes", HeavyWork::manyIndexes),
            heavy("state-filter", HeavyWork::stateFilter),
            heavy("searches", HeavyWork::searches),
            heavy("exports", HeavyWork::exports),
            heavy("uploads", HeavyWork::uploads),
            new Scenario("heavy", "workbook", Setup.SMALL_HEAP, HeavyWork::workbook, SLUICE, SLUICE),
            new Scenario("hardships", "confirming", Setup.SMALL_HEAP, BatchLife::allConfirming, EMBEDDED, SLUICE),
            new Scenario("keys", "item-keys", Setup.SMALL_HEAP, ItemKeys::uploads, SLUICE, SLUICE),
            replicated("replicas/leases", ClientLeases::withAReplicaKilled),
            new Scenario("hardships", "huge", Setup.SMALL_HEAP, BatchLife::inSmallHeap, EMBEDDED, SLUICE));

    private static Scenario headline(String name, Consumer<Trial> work, List<Subject> subjects) {
        return new Scenario("headline", name, Setup.STANDARD, work, subjects, subjects);
    }

    private static Scenario variant(
            String name, Setup setup, Consumer<Trial> work, List<Subject> usual, List<Subject> able) {
        return new Scenario("variants", name, setup, work, usual, able);
    }

    private static Scenario replicated(String name, Consumer<Trial> work) {
        return variant(name, Setup.THREE_REPLICAS, work, SHARED, SHARED);
    }

    private static Scenario distant(String name, Setup setup, Consumer<Trial> work) {
        return new Scenario("network", name, setup, work, SHARED, SHARED);
    }

    private static Scenario own(String group, String name, Consumer<Trial> work) {
        return new Scenario(group, name, Setup.STANDARD, work, EMBEDDED, SLUICE);
    }

    private static Scenario wide(String name, Consumer<Trial> work) {
        return new Scenario("wide", name, Setup.EQUIPPED, work, SLUICE, SLUICE);
    }

    private static Scenario heavy(String name, Consumer<Trial> work) {
        return new Scenario("heavy", name, Setup.STANDARD, work, SLUICE, SLUICE);
    }

    /** Its name, its group, and its name up to a slash. */
    Stream<String> selectors() {
        return Stream.of(group, name.replaceFirst("/.*", ""), name);
    }

    boolean isChosen(Options options, Subject subject) {
        return (options.scenarios().isEmpty() || selectors().anyMatch(options.scenarios()::contains))
                && selectors().noneMatch(options.skipped()::contains)
                && (options.systems().isEmpty()
                        ? usual.contains(subject)
                        : able.contains(subject) && options.systems().contains(subject.toString()));
    }
}
