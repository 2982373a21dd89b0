package io.sluice.faults.soak;

import static java.util.stream.Collectors.groupingBy;

import io.sluice.faults.Budget;
import io.sluice.faults.Finding;
import io.sluice.faults.Work;
import io.sluice.faults.soak.Ledger.Call;
import io.sluice.faults.soak.Ledger.Permit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** Holds the bank's record against promise 1, and against all else that stops or slows calls. */
final class CapAudit {
    private final Ledger ledger;
    private final List<Finding> findings = new ArrayList<>();

    private CapAudit(Ledger ledger) {
        this.ledger = ledger;
    }

    static List<Finding> findings(Ledger ledger) {
        CapAudit audit = new CapAudit(ledger);
        ledger.pools.forEach(audit::checkPool);
        ledger.calls.stream()
                .filter(call -> call.item() != null
                        && ledger.batches.containsKey(call.item().batch()))
                .collect(groupingBy(call -> ledger.batches.get(call.item().batch())))
                .forEach(audit::checkBatch);
        return audit.findings;
    }

    private void checkPool(PoolPlan pool) {
        String name = pool.name();
        Budget budget = pool.budget();
        Cap limit = ledger.limits.get(name);
        Cap pause = ledger.pauses.get(name);
        List<Call> calls =
                ledger.calls.stream().filter(call -> call.pool().equals(name)).toList();
        List<Permit> permits = ledger.permits.stream()
                .filter(permit -> permit.pool().equals(name))
                .toList();
        List<Work> all = Stream.<Work>concat(calls.stream(), permits.stream()).toList();
        String[] clues = {"pool " + name + ",", "PATCH " + pool.path(), pool.path() + "/pause", pool.path() + "/resume"
        };

        check("the limit of pool " + name, all, work -> inForce(limit, work), clues);
        check("the pause of pool " + name, all, work -> inForce(pause, work), clues);
        check("the maxPermits of pool " + name, permits, _ -> budget.maxPermits(), clues);
        check("a window of pool " + name, calls, call -> windowLimit(budget, call.began()), clues);
        if (pool.reserve() > 0) {
            check("the reserve of pool " + name, calls, call -> inForce(limit, call) - pool.reserve(), clues);
        }
        if (budget.perSecond() > 0) {
            Work.firstPastRate(all, budget.perSecond(), budget.limit())
                    .ifPresent(work -> findings.add(
                            new Finding("Promise 1: pool %s passed its rate".formatted(name), work.began(), clues)));
        }
    }

    private void checkBatch(Ledger.Batch batch, List<Call> calls) {
        long expiry = batch.upload.terms().expiresAt();
        check(
                "the concurrency, pause or cancel of batch " + batch.id,
                calls,
                call -> inForce(batch.cap, call),
                batch.id,
                "POST " + batch.path());
        check(
                "the expiry of batch " + batch.id,
                calls,
                call -> call.began() - Cap.NOTICE > expiry ? 0 : Integer.MAX_VALUE,
                batch.id);
    }

    /** A permit may have been granted long before its holder heard of it. */
    private static int inForce(Cap cap, Work work) {
        return cap.highestBetween(work instanceof Permit permit ? permit.asked() : work.began(), work.began());
    }

    private static int windowLimit(Budget budget, long at) {
        return budget.windows().stream()
                .filter(window -> at > window.from() + Cap.NOTICE && at < window.to())
                .mapToInt(Budget.Window::limit)
                .findFirst()
                .orElse(Integer.MAX_VALUE);
    }

    private <T extends Work> void check(String what, List<T> all, ToIntFunction<T> capAtItsStart, String... clues) {
        Work.firstCrowd(all, open -> capAtItsStart.applyAsInt(open.getLast()))
                .ifPresent(crowd -> findings.add(new Finding(
                        "Promise 1: %s allowed %d calls at once, and there were %d"
                                .formatted(what, capAtItsStart.applyAsInt(crowd.getLast()), crowd.size()),
                        crowd.getLast().began(),
                        clues)));
    }
}
