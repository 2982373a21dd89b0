package io.sluice.bench;

import static io.sluice.bench.Headline.BUSY;
import static io.sluice.bench.Headline.P50;
import static io.sluice.bench.Headline.P99;
import static io.sluice.bench.Headline.RATE;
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

import io.sluice.bench.Report.Row;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** What a median should be: by itself or, where there are rivals, as a multiple of the best of theirs. */
record Target(Row row, boolean atLeast, double bound, List<Row> rivals) {
    static final List<Target> ALL = Stream.of(
                    Stream.of(
                            atLeast("locks", RATE, SQLITE, 4.5).times(ETCD_HTTP),
                            atLeast("locks", RATE, SQLITE, 3).times(CONSUL),
                            atLeast("locks", RATE, SQLITE, 2).times(ETCD_GRPC),
                            atMost("locks", P99, SQLITE, 0.5).times(ETCD_HTTP, ETCD_GRPC, CONSUL),
                            atLeast("locks", RATE, POSTGRES, 3.5).times(ETCD_HTTP),
                            atLeast("locks", RATE, POSTGRES, 2).times(CONSUL),
                            atLeast("one-client", RATE, SQLITE, 1.3).times(ETCD_HTTP, CONSUL),
                            atLeast("hand-offs", RATE, SQLITE, 3).times(ETCD_HTTP, ETCD_GRPC),
                            atLeast("hand-offs", RATE, POSTGRES, 2).times(ETCD_HTTP, ETCD_GRPC),
                            atLeast("client-locks", RATE, SQLITE, 2.5).times(REDISSON),
                            atLeast("client-locks", RATE, SQLITE, 1).times(VALKEY),
                            atLeast("client-locks", RATE, POSTGRES, 2).times(REDISSON),
                            atLeast("client-hand-offs", RATE, SQLITE, 2).times(REDISSON),
                            atLeast("items", RATE, SQLITE, 5).times(DB_SCHEDULER),
                            atLeast("items", RATE, SQLITE, 2).times(DB_SCHEDULER, JOBRUNR, GRAPHILE_WORKER, RESTATE),
                            atLeast("items", RATE, POSTGRES, 4).times(DB_SCHEDULER),
                            atLeast("slots", BUSY, SQLITE, 98),
                            atLeast("slots", BUSY, POSTGRES, 97),
                            atLeast("one-item", RATE, SQLITE, 2).times(DB_SCHEDULER),
                            atLeast("one-item", RATE, POSTGRES, 1.5).times(DB_SCHEDULER),
                            atMost("replicas/hand-off-delay", P50, POSTGRES, 10)),
                    atADistance(Network.heading(2)),
                    atADistance(Network.heading(5)),
                    onEitherStore(SQLITE),
                    onEitherStore(POSTGRES),
                    quickMeanwhile("exports", ""),
                    quickMeanwhile("uploads", ""),
                    quickMeanwhile("dry-runs", ""),
                    quickMeanwhile("workbook", ""),
                    quickMeanwhile("searches", ""),
                    quickMeanwhile("large-outputs", HeavyWork.RETRY),
                    quickMeanwhile("large-outputs", HeavyWork.DELETE),
                    quickMeanwhile("many-indexes", HeavyWork.RESOLVE),
                    quickMeanwhile("many-indexes", HeavyWork.RETRY))
            .flatMap(Function.identity())
            .toList();

    private static Stream<Target> onEitherStore(Subject store) {
        return Stream.concat(
                Stream.of(
                        atLeast("token", RATE, store, 0.9).timesItsOwn("locks"),
                        atLeast("jwt", RATE, store, 0.9).timesItsOwn("locks"),
                        atLeast("keyed-items", RATE, store, 0.6).timesItsOwn("items"),
                        atLeast("requests", RequestKinds.FORM_SHARE, store, 0.8),
                        atLeast("requests", RequestKinds.SIGNED_SHARE, store, 0.8),
                        atMost("item-keys", ItemKeys.NONE_KEPT + ItemKeys.RATIO, store, 2),
                        atMost("item-keys", ItemKeys.MANY_KEPT + ItemKeys.RATIO, store, 2),
                        atMost("item-keys", ItemKeys.LOOK_UP, store, 10),
                        atLeast("lock-holders/many-keys", BUSY, store, 95),
                        atMost("lock-holders/hot-key", "run" + Growth.RATIO, store, 15),
                        atMost("lock-holders/hot-key", "retry all" + Growth.RATIO, store, 15),
                        atMost("expiry", P50, store, 10),
                        atMost("expiry", P99, store, 50),
                        atLeast("overload", BUSY, store, 80),
                        atMost("overload", Hardships.REFUSED, store, 10),
                        atMost("outage", Hardships.CALLS_IN_OUTAGE, store, Hardships.CAP + 30),
                        atMost("outage", Hardships.RECOVERY, store, 15),
                        atLeast("failures", BUSY, store, 90),
                        atMost("huge", LockLatency.P99, store, 50)),
                Stream.of("upload CSV", "run", "export CSV", "delete")
                        .map(step -> atMost("huge", step + Growth.RATIO, store, 15)));
    }

    private static Stream<Target> atADistance(String heading) {
        return Stream.concat(
                Stream.of(
                        atMost("network/lone", heading + Network.ACQUIRE, POSTGRES, 1.5),
                        atMost("network/lone-on-three", heading + Network.ACQUIRE, POSTGRES, 1.5),
                        atLeast("network/locks-on-three", heading + RATE, POSTGRES, 1)
                                .timesItsOwn("network/locks"),
                        atLeast("network/pools-on-three", heading + RATE, POSTGRES, 1)
                                .timesItsOwn("network/pools"),
                        atLeast("network/slots", heading + BUSY, POSTGRES, 95),
                        atLeast("network/keyed-slots", heading + BUSY, POSTGRES, 95)),
                Stream.of(OpenSnapshot.Use.values())
                        .map(use -> atMost("snapshot", heading + use.slowdown(), POSTGRES, 1.2)));
    }

    private static Stream<Target> quickMeanwhile(String scenario, String prefix) {
        return Stream.of(SQLITE, POSTGRES)
                .flatMap(store -> Stream.of(
                        atMost(scenario, prefix + LockLatency.P99, store, 50),
                        atMost(scenario, prefix + LockLatency.WORST, store, 250),
                        atMost(scenario, prefix + LockLatency.WORST_PROBE, store, 250)));
    }

    private static Target atLeast(String scenario, String measure, Subject subject, double bound) {
        return new Target(new Row(scenario, measure, subject), true, bound, List.of());
    }

    private static Target atMost(String scenario, String measure, Subject subject, double bound) {
        return new Target(new Row(scenario, measure, subject), false, bound, List.of());
    }

    private Target times(Subject... peers) {
        return new Target(
                row,
                atLeast,
                bound,
                Stream.of(peers)
                        .map(peer -> new Row(row.scenario(), row.measure(), peer))
                        .toList());
    }

    private Target timesItsOwn(String scenario) {
        return new Target(row, atLeast, bound, List.of(new Row(scenario, row.measure(), row.subject())));
    }

    /** There is no verdict unless every rival was measured. */
    String judge(Map<Row, Double> medians) {
        String goal = (atLeast ? "≥ " : "≤ ") + Report.number(bound);
        if (rivals.isEmpty()) {
            return goal + verdict(medians.get(row));
        }
        Comparator<Row> byMedian = Comparator.comparing(medians::get);
        return rivals.stream()
                .filter(medians::containsKey)
                .max(atLeast ? byMedian : byMedian.reversed())
                .map(best -> {
                    double ratio = medians.get(row) / medians.get(best);
                    String rival = best.subject() == row.subject()
                            ? best.scenario()
                            : best.subject().toString();
                    return "%sx %s, %sx%s"
                            .formatted(
                                    Report.number(ratio),
                                    rival,
                                    goal,
                                    medians.keySet().containsAll(rivals) ? verdict(ratio) : "");
                })
                .orElse("");
    }

    private String verdict(double value) {
        return (atLeast ? value >= bound : value <= bound) ? ": met" : ": **missed**";
    }
}
