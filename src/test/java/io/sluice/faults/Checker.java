package io.sluice.faults;

import io.sluice.faults.History.Batch;
import io.sluice.faults.History.Call;
import io.sluice.faults.History.Item;
import io.sluice.faults.History.Online;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Holds a {@link History} against the four promises. It knows nothing of the fault, and excuses nothing. */
final class Checker {
    /** A call that was sent just before a window began may arrive this much later. */
    private static final long ON_THE_WAY = Duration.ofSeconds(1).toNanos();

    private final History history;
    private final List<String> broken = new ArrayList<>();

    private Checker(History history) {
        this.history = history;
    }

    static List<String> brokenPromises(History history) {
        Checker checker = new Checker(history);
        checker.capsHold();
        history.budgets.forEach(checker::budgetHolds);
        checker.itemsAreNeitherLostNorRepeated();
        GrantChecker.findings(history.grants).forEach(finding -> checker.broken.add(finding.text()));
        checker.answersSurvive();
        return checker.broken;
    }

    private void capsHold() {
        group(history.calls, call -> call.item().batch().pool())
                .forEach((pool, calls) -> checkCap(
                        "pool " + pool, calls, calls.getFirst().item().batch().limit()));
        group(history.calls, call -> call.item().batch())
                .forEach((batch, calls) -> checkCap("batch " + batch.name(), calls, batch.concurrency()));
    }

    private void budgetHolds(Budget budget) {
        String pool = budget.pool();
        List<Call> calls = history.calls.stream()
                .filter(call -> call.item().batch().pool().equals(pool))
                .toList();
        List<Online> online =
                history.online.stream().filter(call -> call.pool().equals(pool)).toList();
        List<Work> all = Stream.<Work>concat(calls.stream(), online.stream()).toList();
        checkCap("pool " + pool + " with its permits", all, budget.limit());
        checkCap("the permits of " + pool, online, budget.maxPermits());
        for (Budget.Window window : budget.windows()) {
            checkCap(
                    "a window of " + pool,
                    calls.stream()
                            .filter(call -> call.began() > window.from() + ON_THE_WAY && call.began() < window.to())
                            .toList(),
                    window.limit());
        }
        if (budget.perSecond() > 0
                && Work.firstPastRate(all, budget.perSecond(), budget.limit()).isPresent()) {
            broken.add("Promise 1: pool %s passed its rate of %d/s".formatted(pool, budget.perSecond()));
        }
    }

    private void checkCap(String what, List<? extends Work> calls, int cap) {
        Work.firstCrowd(calls, _ -> cap)
                .ifPresent(crowd -> broken.add(
                        "Promise 1: %s had %d calls at once, over its cap of %d".formatted(what, crowd.size(), cap)));
    }

    private void itemsAreNeitherLostNorRepeated() {
        Map<Item, Long> applied = history.timesApplied();
        applied.forEach((item, times) -> {
            if (times > 1 && !item.batch().idempotent()) {
                broken.add("Promise 2: %s was applied %d times".formatted(item, times));
            }
        });
        for (Batch batch : history.accepted) {
            List<String> states = history.statesAtEnd.get(batch.name());
            for (int index = 0; states != null && index < batch.size(); index++) {
                Item item = new Item(batch, index);
                String state = index < states.size() ? states.get(index) : "missing";
                boolean truthful = switch (state) {
                    case "succeeded" -> applied.containsKey(item);
                    case "failed" -> !applied.containsKey(item);
                    default -> state.equals("unknown");
                };
                if (!truthful) {
                    broken.add("Promise 2: %s is %s, and was applied %d times"
                            .formatted(item, state, applied.getOrDefault(item, 0L)));
                }
            }
        }
    }

    private void answersSurvive() {
        history.kept.forEach((key, fence) -> {
            if (!fence.equals(history.heldAtEnd.get(key))) {
                broken.add("Promise 4: the grant of %s is gone".formatted(key));
            }
        });
        for (Batch batch : history.accepted) {
            if (!history.statesAtEnd.containsKey(batch.name())) {
                broken.add("Promise 4: the batch %s is gone".formatted(batch.name()));
            }
        }
    }

    private static <T, K> Map<K, List<T>> group(Collection<T> all, Function<T, K> key) {
        return all.stream().collect(Collectors.groupingBy(key, Collectors.toCollection(ArrayList::new)));
    }
}
