package io.sluice.faults.soak;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.sluice.faults.Work;
import io.sluice.faults.soak.FaultSchedule.Fault;
import io.sluice.faults.soak.Ledger.Call;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;

/** What the faults did, in figures, to show that the soak had teeth. What falls into two faults counts for both. */
record Summary(Ledger ledger, Collection<Fault> faults, Collection<Long> unanswered, String logs) {
    /** What a fault sets off can show this long after it was undone. */
    private static final long AFTERMATH = Duration.ofSeconds(2).toNanos();

    /** The bank got a pool's call from another replica than the one before. */
    private record Move(int from, long at) {}

    String table() {
        StringJoiner rows = new StringJoiner("\n");
        rows.add("| Fault | Times | Calls caught under way | Pools that left the victim | Requests unanswered |"
                + " Items resolved | Calls | Grants |");
        rows.add("|---|--:|--:|--:|--:|--:|--:|--:|");
        List<Move> moves = moves();
        faults.stream()
                .collect(groupingBy(Fault::kind, TreeMap::new, toList()))
                .forEach((kind, ofKind) -> rows.add(row("`" + kind.label() + "`", ofKind, moves)));
        return rows.add(row("All", faults, moves)).toString();
    }

    private String row(String label, Collection<Fault> some, List<Move> moves) {
        return "| %s | %d | %d | %d | %d | %d | %d | %d |"
                .formatted(
                        label,
                        some.size(),
                        count(some, ledger.calls, Summary::caught),
                        count(some, moves, (fault, move) -> move.from() == fault.victim() && during(fault, move.at())),
                        count(some, unanswered, Summary::during),
                        count(some, ledger.resolved, (fault, resolved) -> during(fault, resolved.at())),
                        count(some, ledger.calls, (fault, call) -> during(fault, call.began())),
                        count(some, ledger.grants, (fault, grant) -> during(fault, grant.answered())));
    }

    private static <T> long count(Collection<Fault> some, Collection<T> events, BiPredicate<Fault, T> belongs) {
        return events.stream()
                .filter(event -> some.stream().anyMatch(fault -> belongs.test(fault, event)))
                .count();
    }

    private static boolean during(Fault fault, long at) {
        return at >= fault.began() && at <= fault.ended() + AFTERMATH;
    }

    private static boolean caught(Fault fault, Call call) {
        return (call.replica() == fault.victim() || !fault.kind().hitsOneReplica())
                && call.began() <= fault.began()
                && call.ended() > fault.began();
    }

    private List<Move> moves() {
        Map<String, Integer> runners = new HashMap<>();
        List<Move> moves = new ArrayList<>();
        for (Call call : Work.inOrder(ledger.calls)) {
            Integer before = runners.put(call.pool(), call.replica());
            if (before != null && before != call.replica()) {
                moves.add(new Move(before, call.began()));
            }
        }
        return moves;
    }

    String totals() {
        return """
                Replicas: %d taken for dead, %d of them alive; %d moves of pools; %d errors logged
                Calls by pool: %s, of which %d with a lockKey and %d inquiries or probes
                Batches: %d, of which %d deleted; %d duplicates refused; %d callbacks
                Items: %s; %d were in doubt and resolved
                Locks: %d grants, %d forced, %d sightings; %d permits\
                """.formatted(
                Pattern.compile("Took (\\d+) of the replicas for dead")
                        .matcher(logs)
                        .results()
                        .mapToInt(found -> Integer.parseInt(found.group(1)))
                        .sum(),
                linesWith("took this one for dead"),
                moves().size(),
                linesWith(" ERROR "),
                ledger.calls.stream().collect(groupingBy(Call::pool, TreeMap::new, counting())),
                ledger.calls.stream()
                        .filter(call -> call.item() != null && call.item().fence() > 0)
                        .count(),
                ledger.calls.stream().filter(call -> call.item() == null).count(),
                ledger.batches.size(),
                ledger.batches.values().stream().filter(batch -> batch.deleted).count(),
                ledger.refused.size(),
                ledger.callbacks.size(),
                ledger.endings.values().stream()
                        .flatMap(ending -> ending.items().stream())
                        .collect(groupingBy(Ledger.EndedItem::state, TreeMap::new, counting())),
                ledger.resolved.size(),
                ledger.grants.size(),
                ledger.forced.size(),
                ledger.sightings.size(),
                ledger.permits.size());
    }

    private long linesWith(String text) {
        return logs.lines().filter(line -> line.contains(text)).count();
    }
}
