package io.sluice.faults.soak;

import static java.util.stream.Collectors.groupingBy;

import io.sluice.faults.Finding;
import io.sluice.faults.Grant;
import io.sluice.faults.GrantChecker;
import io.sluice.faults.soak.Ledger.Call;
import io.sluice.faults.soak.Ledger.Sighting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Holds the holders' records against promises 3 and 4. A call of an item with a lockKey counts as a holder. */
final class LockAudit {
    private LockAudit() {}

    static List<Finding> findings(Ledger ledger) {
        List<Grant> grants = Stream.concat(
                        ledger.grants.stream().map(grant -> grant.endedBy(forcedAt(ledger, grant.fence()))),
                        ledger.calls.stream().flatMap(call -> asGrant(ledger, call)))
                .toList();
        List<Finding> findings = new ArrayList<>(GrantChecker.findings(grants));
        Map<String, List<Grant>> byKey = grants.stream().collect(groupingBy(Grant::key));
        for (Sighting sighting : ledger.sightings) {
            byKey.getOrDefault(sighting.key(), List.of()).stream()
                    .filter(grant -> grant.answered() <= sighting.asked() && sighting.answered() < grant.heldUntil())
                    .filter(grant -> !sighting.fences().contains(grant.fence()))
                    .forEach(grant -> findings.add(wrong(sighting, grant.fence(), "was not shown while it held")));
            sighting.fences().stream()
                    .filter(fence -> ledger.released.getOrDefault(fence, Long.MAX_VALUE) < sighting.asked())
                    .forEach(fence -> findings.add(wrong(sighting, fence, "was shown after it had released")));
        }
        ledger.lostEarly.forEach((fence, at) -> {
            if (at < forcedAt(ledger, fence)) {
                findings.add(new Finding(
                        "Promise 4: fence %d lost its lease before its time".formatted(fence), at, fence.toString()));
            }
        });
        return findings;
    }

    private static long forcedAt(Ledger ledger, long fence) {
        return ledger.forced.getOrDefault(fence, Long.MAX_VALUE);
    }

    /** The bank cannot tell when the item asked for its key. */
    private static Stream<Grant> asGrant(Ledger ledger, Call call) {
        Ledger.Item item = call.item();
        Ledger.Batch batch = item == null ? null : ledger.batches.get(item.batch());
        int maxHolders = batch == null ? 0 : batch.upload.terms().maxHolders();
        return maxHolders == 0
                ? Stream.empty()
                : Stream.of(new Grant(
                        item.account(), item.fence(), maxHolders, Long.MIN_VALUE, call.began(), call.ended()));
    }

    private static Finding wrong(Sighting sighting, long fence, String how) {
        return new Finding(
                "Promise 4: fence %d %s %s".formatted(fence, how, sighting.key()),
                sighting.answered(),
                Long.toString(fence),
                "GET /locks/" + sighting.key());
    }
}
