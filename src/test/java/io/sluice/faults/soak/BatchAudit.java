package io.sluice.faults.soak;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.sluice.faults.Finding;
import io.sluice.faults.Work;
import io.sluice.faults.soak.Ledger.Batch;
import io.sluice.faults.soak.Ledger.Call;
import io.sluice.faults.soak.Ledger.EndedItem;
import io.sluice.faults.soak.Ledger.Ending;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Holds what Sluice says of its batches against the bank's and the senders' records: promises 2 and 4. */
final class BatchAudit {
    private final Ledger ledger;
    private final List<Call> calls;
    private final List<Finding> findings = new ArrayList<>();
    private final long end = System.nanoTime();

    private BatchAudit(Ledger ledger) {
        this.ledger = ledger;
        calls = Work.inOrder(
                ledger.calls.stream().filter(call -> call.item() != null).toList());
    }

    static List<Finding> findings(Ledger ledger) {
        BatchAudit audit = new BatchAudit(ledger);
        audit.eachUploadIsOneBatch();
        ledger.batches.values().forEach(audit::isWholeAndSettled);
        audit.statesMatchPayments();
        audit.keysKeepTheirOrder();
        audit.resolvesLast();
        withoutCallback(ledger).forEach(id -> audit.add("No callback told how batch %s ended".formatted(id), id));
        return audit.findings;
    }

    static List<String> withoutCallback(Ledger ledger) {
        Set<Ledger.Callback> received = Set.copyOf(ledger.callbacks);
        return ledger.endings.keySet().stream()
                .filter(id -> ledger.batches.get(id).upload.terms().callback())
                .filter(id ->
                        !received.contains(new Ledger.Callback(id, count(ledger.endings.get(id), "succeeded"), 0)))
                .toList();
    }

    private void eachUploadIsOneBatch() {
        ledger.batches.values().stream()
                .collect(groupingBy(batch -> batch.upload.name()))
                .forEach((name, batches) -> {
                    if (batches.size() > 1) {
                        add("Promise 2: the upload %s made %d batches".formatted(name, batches.size()), name);
                    } else if (ledger.refused.contains(name)) {
                        add("The upload %s was refused, and yet made a batch".formatted(name), name);
                    }
                });
        calls.stream()
                .map(call -> call.item().batch())
                .filter(id -> !ledger.batches.containsKey(id))
                .distinct()
                .forEach(id -> add("The bank got calls of batch %s, which Sluice never showed".formatted(id), id));
    }

    private void isWholeAndSettled(Batch batch) {
        Ending ending = ledger.endings.get(batch.id);
        if (ending == null) {
            add("Promise 4: the batch %s is gone".formatted(batch.id), batch.id);
            return;
        }
        List<String> sent =
                batch.upload.payments().stream().map(Upload.Payment::reference).toList();
        if (!ending.items().stream().map(EndedItem::reference).toList().equals(sent)) {
            add("Promise 2: batch %s does not have the items that were sent".formatted(batch.id), batch.id);
        }
        if (ending.counts().entrySet().stream().anyMatch(count -> count.getValue() != count(ending, count.getKey()))) {
            add("The counts of batch %s are not those of its items".formatted(batch.id), batch.id);
        }
        boolean mayBeCancelled = batch.cancelled || batch.upload.terms().expiresAt() != Upload.Terms.NEVER;
        ending.items().stream()
                .filter(item -> !Set.of("succeeded", "failed").contains(item.state()))
                .filter(item -> !(mayBeCancelled && item.state().equals("cancelled")))
                .findFirst()
                .ifPresent(item -> add(
                        "Promise 2: %s was left %s".formatted(item.reference(), item.state()),
                        item.reference(),
                        batch.id));
    }

    /** A payment that was sent anew is in several batches, and at most one of those items may have succeeded. */
    private void statesMatchPayments() {
        Map<String, List<Call>> payments = calls.stream()
                .filter(Call::paid)
                .collect(groupingBy(call -> call.item().reference()));
        payments.forEach((reference, paid) -> {
            if (paid.size() > 1) {
                findings.add(new Finding(
                        "Promise 2: %s was paid %d times".formatted(reference, paid.size()),
                        paid.getLast().began(),
                        reference));
            }
        });
        Set<List<String>> paidIn = payments.values().stream()
                .flatMap(List::stream)
                .map(call -> List.of(call.item().batch(), call.item().reference()))
                .collect(toSet());
        ledger.endings.forEach((id, ending) -> {
            for (EndedItem item : ending.items()) {
                boolean paid = paidIn.contains(List.of(id, item.reference()));
                boolean saysUnpaid = Set.of("failed", "cancelled").contains(item.state());
                if (paid ? saysUnpaid : item.state().equals("succeeded")) {
                    add(
                            "Promise 2: %s is %s in batch %s, and was %s"
                                    .formatted(item.reference(), item.state(), id, paid ? "paid" : "not paid"),
                            item.reference());
                }
            }
        });
    }

    private void keysKeepTheirOrder() {
        Map<List<String>, Ledger.Item> latest = new HashMap<>();
        for (Call call : calls) {
            Ledger.Item item = call.item();
            Batch batch = ledger.batches.get(item.batch());
            if (batch != null && batch.upload.terms().ordered() && call.began() < batch.retriedAt) {
                Ledger.Item before = latest.put(List.of(item.batch(), item.account()), item);
                if (before != null && before.index() > item.index()) {
                    findings.add(new Finding(
                            "%s was sent after %s, against the order of its lockKey"
                                    .formatted(item.reference(), before.reference()),
                            call.began(),
                            item.reference(),
                            before.reference()));
                }
            }
        }
    }

    /** Nothing puts an item in doubt again once it has been resolved as paid. */
    private void resolvesLast() {
        Set<String> settled = new HashSet<>();
        for (Ledger.Resolved resolved : ledger.resolved) {
            String reference = resolved.reference();
            if (resolved.paid() && !settled.add(reference)) {
                findings.add(new Finding(
                        "Promise 4: %s had to be resolved again".formatted(reference), resolved.at(), reference));
            }
        }
    }

    private static int count(Ending ending, String state) {
        return (int) ending.items().stream()
                .filter(item -> item.state().equals(state))
                .count();
    }

    private void add(String text, String... clues) {
        findings.add(new Finding(text, end, clues));
    }
}
