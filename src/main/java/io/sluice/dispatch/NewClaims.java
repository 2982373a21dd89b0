package io.sluice.dispatch;

import static io.sluice.store.Bulk.params;

import io.sluice.function.Task;
import io.sluice.function.Terms;
import io.sluice.function.run.Inquiring;
import io.sluice.function.run.Inquiry;
import io.sluice.function.run.Supervised;
import io.sluice.queue.ReadyItem;
import io.sluice.store.Bulk;
import io.sluice.store.Tx;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stores the claims of one round. Neighbouring items mostly get the same values, and are then written together. */
final class NewClaims {
    /** The stage may not be null, so the transaction fails if an item that was read ahead no longer waits. */
    private static final Bulk CLAIM = new Bulk("""
            UPDATE items
            SET stage = CASE WHEN stage < 2 THEN 2 END, ready_at = NULL, attempts = ?number, claim = ?number,
                claimant = ?number, in_doubt = ?flag, effect = ?text, deadline = ?number, cooldown = ?number,
                started_at = ?number, key_sent_at = ?number, sent_to = ?text
            WHERE id >= ?number AND id <= ?number""");

    private static final Bulk SPARE_ATTEMPT =
            new Bulk("UPDATE items SET attempt_base = attempt_base + 1 WHERE id = ?number");

    private final Tx tx;
    private final List<Run> runs = new ArrayList<>();
    private final List<Long> spared = new ArrayList<>();

    private record Marks(
            int attempt,
            long number,
            long claimant,
            boolean inDoubt,
            Terms.Effect effect,
            long deadline,
            long cooldown,
            long keySentAt,
            Task function) {}

    private record Run(long first, long last, Marks marks) {}

    NewClaims(Tx tx) {
        this.tx = tx;
    }

    void add(ReadyItem item, Claim claim, Task function) {
        Marks marks = new Marks(
                claim.attempt(),
                claim.number(),
                claim.claimant(),
                claim.inDoubt(),
                claim.effect(),
                claim.deadline(),
                claim.cooldown(),
                ClaimRules.keySentAt(item, tx.now()),
                function);
        boolean continues = !runs.isEmpty()
                && runs.getLast().last() == item.id() - 1
                && runs.getLast().marks().equals(marks);
        runs.add(new Run(continues ? runs.removeLast().first() : item.id(), item.id(), marks));
        if (claim.attemptBase() != item.attemptBase()) {
            spared.add(item.id());
        }
    }

    void write() {
        tx.updateEach(CLAIM, runs, this::values);
        tx.updateEach(SPARE_ATTEMPT, spared, Bulk::params);
    }

    private Bulk.Values values(Run run) {
        Marks marks = run.marks();
        return params(
                marks.attempt(),
                marks.number(),
                marks.claimant(),
                marks.inDoubt(),
                marks.effect().name(),
                marks.deadline(),
                marks.cooldown(),
                tx.now(),
                marks.keySentAt(),
                recipient(marks.function()),
                run.first(),
                run.last());
    }

    private static @Nullable String recipient(Task function) {
        Inquiry inquiry = Inquiring.inquiryOf(function);
        return inquiry != null ? inquiry.recipient() : function instanceof Supervised ? Supervised.RECIPIENT : null;
    }
}
